# The guard of one vault. It protects most from another cluster than the agent's; in the
# same one it keeps off the agent's nodes where it can. See docs/guard.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: zqagent-guard
data:
  # The agent's settings, without those that name its secrets.
  config.yaml: |
    dry_run: false
    vault_address: "0x0000000000000000000000000000000000000001" # replace with yours
    strategy: trend
    trading:
      tokens: [WETH]
      stop_loss_pct: 25
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: zqagent-guard
spec:
  # One only: two would share a key, and so its nonces.
  replicas: 1
  serviceName: zqagent-guard
  # A guard that is not ready must not hold up the update that mends it.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: zqagent-guard}
  template:
    metadata:
      labels: {app.kubernetes.io/name: zqagent-guard}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 20
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels: {app.kubernetes.io/name: zqagent}
      containers:
        - name: guard
          image: zqagent:devel # replace with the image that you built and pushed
          args: [guard, --config, /etc/zqagent/config.yaml]
          env:
            - {name: RPC_URL_FILE, value: /run/secrets/zqagent/rpc-url}
            - {name: ZQ_API_TOKEN_FILE, value: /run/secrets/zqagent/api-token}
            - {name: ZQ_GUARD_KEYSTORE_FILE, value: /run/secrets/zqagent/guard-key.json}
            - {name: ZQ_GUARD_KEYSTORE_PASSWORD_FILE, value: /run/secrets/zqagent/guard-password}
            - {name: ZQ_GUARD_DIR, value: /data}
            - {name: ZQ_API_LISTEN, value: "0.0.0.0:8080"}
            - name: REDIS_URL
              valueFrom:
                secretKeyRef: {name: zqagent-guard, key: redis-url, optional: true}
          ports:
            - {name: http, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            initialDelaySeconds: 10
            periodSeconds: 20
          readinessProbe:
            httpGet: {path: /readyz, port: http}
          resources:
            requests: {cpu: 50m, memory: 80Mi}
            limits: {memory: 512Mi} # opening a keystore takes 256 MiB for a moment
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/zqagent, readOnly: true}
            - {name: secrets, mountPath: /run/secrets/zqagent, readOnly: true}
            - {name: data, mountPath: /data}
      volumes:
        - name: settings
          configMap: {name: zqagent-guard}
        - name: secrets
          secret: {secretName: zqagent-guard, defaultMode: 288} # 0440
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: zqagent-guard
  labels: {app.kubernetes.io/name: zqagent-guard}
spec:
  clusterIP: None
  # A guard that is not ready is the one whose metrics are wanted.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: zqagent-guard}
  ports:
    - {name: http, port: 8080, targetPort: http}
