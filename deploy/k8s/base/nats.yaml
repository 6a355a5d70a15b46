apiVersion: apps/v1
kind: StatefulSet
metadata: {name: nats}
spec:
  serviceName: nats-peers
  replicas: 3
  podManagementPolicy: Parallel  # No node is healthy until two can elect a leader.
  selector:
    matchLabels: &nats {app.kubernetes.io/component: nats}
  template:
    metadata: {labels: *nats}
    spec:
      # The sidecar signals the server, so they share their processes and their user.
      shareProcessNamespace: true
      securityContext: {runAsUser: 10001, runAsGroup: 10001, fsGroup: 10001}
      terminationGracePeriodSeconds: 60
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: *nats}}
            - weight: 50
              podAffinityTerm: {topologyKey: topology.kubernetes.io/zone, labelSelector: {matchLabels: *nats}}
      initContainers:
        - &accounts
          name: first-accounts
          image: emlin
          args: [player, accounts, --output, /run/nats/accounts.conf]
          envFrom:
            - configMapRef: {name: settings}
          env: []  # The services'; see kustomization.yaml.
          resources:
            requests: {cpu: 20m, memory: 96Mi}
            limits: {memory: 256Mi}
          securityContext: &confined
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - &run {name: run, mountPath: /run/nats}
            - {name: authority, mountPath: /etc/emlin, readOnly: true}
        - <<: *accounts
          name: accounts
          restartPolicy: Always
          args: [player, accounts, --output, /run/nats/accounts.conf, --reload, /run/nats/pid]
      containers:
        - name: nats
          image: nats:2.15.1-alpine
          command: [nats-server, --config, /etc/nats/cluster.conf]
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: PASSWORD
              valueFrom: {secretKeyRef: {name: passwords, key: ROUTES_PASSWORD}}
            # NATS parses a variable's value, and would take a password that starts with a digit for a number.
            - {name: QUOTED_PASSWORD, value: '"$(PASSWORD)"'}
            - name: ROUTES
              value: >-
                ["nats://route:$(PASSWORD)@nats-0.nats-peers:6222",
                "nats://route:$(PASSWORD)@nats-1.nats-peers:6222",
                "nats://route:$(PASSWORD)@nats-2.nats-peers:6222"]
            - {name: GOMEMLIMIT, value: 900MiB}
          ports:
            - {name: clients, containerPort: 4222}
            - {name: routes, containerPort: 6222}
            - {name: monitor, containerPort: 8222}
          startupProbe:
            httpGet: {path: /healthz, port: monitor}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 180
          livenessProbe:  # The full check: after a failed write, a stream takes nothing more until NATS restarts.
            httpGet: {path: /healthz, port: monitor}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 12
          readinessProbe:
            httpGet: {path: "/healthz?js-server-only=true", port: monitor}
            timeoutSeconds: 5
          lifecycle:
            preStop:  # Hand over what it leads, and move its clients off a few at a time.
              exec: {command: [nats-server, --signal, ldm=/run/nats/pid]}
          resources:
            requests: {cpu: 200m, memory: 512Mi}
            limits: {memory: 1Gi}
          securityContext: *confined
          volumeMounts:
            - *run
            - {name: config, mountPath: /etc/nats, readOnly: true}
            - {name: store, mountPath: /var/lib/nats}
      volumes:
        - {name: run, emptyDir: {medium: Memory, sizeLimit: 32Mi}}
        - {name: config, configMap: {name: nats}}
        - {name: authority, configMap: {name: authority, optional: true}}
  volumeClaimTemplates:
    - metadata: {name: store}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 10Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: nats-peers}
spec:
  clusterIP: None
  publishNotReadyAddresses: true  # Nodes must find each other in order to become ready.
  selector: {app.kubernetes.io/component: nats}
  ports: [{name: routes, port: 6222}]
---
apiVersion: v1
kind: Service
metadata: {name: nats}
spec:
  selector: {app.kubernetes.io/component: nats}
  ports: [{name: clients, port: 4222, appProtocol: tcp}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: nats}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app.kubernetes.io/component: nats}}
