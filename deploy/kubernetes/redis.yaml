# Three Redis servers, each with a sentinel beside it. Leave this file out if you
# have a Sentinel group or a Cluster already.
apiVersion: v1
kind: ConfigMap
metadata:
  name: zqagent-redis
data:
  # Each server goes by the cluster IP of a Service of its own. A pod's own name stops
  # resolving when the pod is gone, and a sentinel that waits on DNS does not fail over.
  addresses.sh: |
    address() {
      until ip=$(getent hosts "$1-ip" | awk '{print $1; exit}') && [ -n "$ip" ]; do sleep 1; done
      echo "$ip"
    }
    self=$(address "$(hostname)")
    # The master is the one that a sentinel knows, or else the first pod.
    master=$(address zqagent-redis-0)
    for n in 0 1 2; do
      known=$(timeout 2 redis-cli -h "$(address "zqagent-redis-$n")" -p 26379 sentinel get-master-addr-by-name zqagent 2>/dev/null | head -n 1)
      case $known in "" | *" "*) ;; *) master=$known && break ;; esac
    done
  redis.sh: |
    . /scripts/addresses.sh
    {
      echo "requirepass $REDISCLI_AUTH"
      echo "masterauth $REDISCLI_AUTH"
      echo "replica-announce-ip $self"
      [ "$master" = "$self" ] || echo "replicaof $master 6379"
    } >/tmp/redis.conf
    exec redis-server /tmp/redis.conf --dir /data --appendonly yes --appendfsync always --maxmemory-policy noeviction --min-replicas-to-write 1
  sentinel.sh: |
    . /scripts/addresses.sh
    cat >/tmp/sentinel.conf <<END
    requirepass $REDISCLI_AUTH
    sentinel announce-ip $self
    sentinel myid $(hostname | sha1sum | cut -c 1-40)
    sentinel monitor zqagent $master 6379 2
    sentinel auth-pass zqagent $REDISCLI_AUTH
    sentinel down-after-milliseconds zqagent 5000
    sentinel failover-timeout zqagent 15000
    END
    exec redis-server /tmp/sentinel.conf --sentinel
---
apiVersion: v1
kind: Service
metadata:
  name: zqagent-redis
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: zqagent-redis}
  ports:
    - {name: redis, port: 6379}
    - {name: sentinel, port: 26379}
---
apiVersion: v1
kind: Service
metadata:
  name: zqagent-redis-0-ip
spec:
  publishNotReadyAddresses: true
  selector: {statefulset.kubernetes.io/pod-name: zqagent-redis-0}
  ports:
    - {name: redis, port: 6379}
    - {name: sentinel, port: 26379}
---
apiVersion: v1
kind: Service
metadata:
  name: zqagent-redis-1-ip
spec:
  publishNotReadyAddresses: true
  selector: {statefulset.kubernetes.io/pod-name: zqagent-redis-1}
  ports:
    - {name: redis, port: 6379}
    - {name: sentinel, port: 26379}
---
apiVersion: v1
kind: Service
metadata:
  name: zqagent-redis-2-ip
spec:
  publishNotReadyAddresses: true
  selector: {statefulset.kubernetes.io/pod-name: zqagent-redis-2}
  ports:
    - {name: redis, port: 6379}
    - {name: sentinel, port: 26379}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: zqagent-redis
spec:
  serviceName: zqagent-redis
  replicas: 3
  selector:
    matchLabels: {app.kubernetes.io/name: zqagent-redis}
  template:
    metadata:
      labels: {app.kubernetes.io/name: zqagent-redis}
    spec:
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 999, fsGroup: 999}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: zqagent-redis}
      containers:
        - name: redis
          image: redis:7.4
          command: [sh, /scripts/redis.sh]
          env: &password
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: zqagent, key: redis-password}
          readinessProbe:
            tcpSocket: {port: 6379}
          volumeMounts:
            - {name: scripts, mountPath: /scripts}
            - {name: data, mountPath: /data}
        - name: sentinel
          image: redis:7.4
          command: [sh, /scripts/sentinel.sh]
          env: *password
          readinessProbe:
            tcpSocket: {port: 26379}
          volumeMounts:
            - {name: scripts, mountPath: /scripts}
      volumes:
        - name: scripts
          configMap: {name: zqagent-redis}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 5Gi}
