apiVersion: apps/v1
kind: StatefulSet
metadata: {name: nats}
spec:
  template:
    spec:
      containers:
        - name: nats
          volumeMounts:
            - {name: tls, mountPath: /etc/tls, readOnly: true}
        - name: certificate  # So that a renewed one is served within the hour.
          image: nats:2.15.1-alpine
          command: [sh, -c, "while sleep 3600; do nats-server --signal reload=/run/nats/pid; done"]
          resources:
            requests: {cpu: 1m, memory: 8Mi}
            limits: {memory: 64Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: run, mountPath: /run/nats, readOnly: true}
      volumes:
        - {name: tls, secret: {secretName: bots-tls, defaultMode: 288}}  # 0440
