# Two copies of every vault's agent. For each vault the lease in Redis decides which
# copy trades; the other takes over when that one stops. See docs/deploy.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: zqagent-vaults
data:
  # A file for each vault. This one is a dry run.
  trial.yaml: |
    dry_run: true
    trading:
      tokens: [WETH]
  # main.yaml: |
  #   dry_run: false
  #   vault_address: "0x…"
  #   private_key_file: /run/secrets/zqagent/main-key
  #   llm:
  #     model: …
  #     api_key_file: /run/secrets/zqagent/model-key
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: zqagent
spec:
  replicas: 2
  serviceName: zqagent
  # A copy that is not ready, as while Redis is down, must not keep the other from starting.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: zqagent}
  template:
    metadata:
      labels: {app.kubernetes.io/name: zqagent}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 20
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: zqagent}
      containers:
        - name: zqagent
          image: zqagent:devel # replace with the image that you built and pushed
          args: [run, --config, /etc/zqagent]
          env:
            - {name: RPC_URL_FILE, value: /run/secrets/zqagent/rpc-url}
            - {name: REDIS_URL_FILE, value: /run/secrets/zqagent/redis-url}
            - {name: ZQ_API_TOKEN_FILE, value: /run/secrets/zqagent/api-token}
            - {name: ZQ_API_LISTEN, value: "0.0.0.0:8080"}
          ports:
            - {name: http, containerPort: 8080}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 20
          readinessProbe:
            httpGet: {path: /readyz, port: http}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: vaults, mountPath: /etc/zqagent, readOnly: true}
            - {name: secrets, mountPath: /run/secrets/zqagent, readOnly: true}
            # The backup, from which a copy starts and enforces its stops while Redis is down.
            - {name: data, mountPath: /data}
      volumes:
        - name: vaults
          configMap: {name: zqagent-vaults}
        - name: secrets
          secret: {secretName: zqagent, defaultMode: 288} # 0440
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
  name: zqagent
  labels: {app.kubernetes.io/name: zqagent}
spec:
  # An agent that is not ready is the one whose dashboard and metrics are wanted.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: zqagent}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: zqagent
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: zqagent}
