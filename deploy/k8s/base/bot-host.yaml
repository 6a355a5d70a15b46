# Where Quadrature's hosted bots run. It is given no Secret and no settings, and can reach nothing.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: bot-host
  labels: {emlin/untrusted: "true"}  # Keeps every-service.yaml, and its passwords, away.
spec:
  revisionHistoryLimit: 3
  selector: {matchLabels: &labels {app.kubernetes.io/component: bot-host}}
  template:
    metadata: {labels: *labels}
    spec:
      containers:
        - name: emlin
          image: emlin
          args: [quadrature, host, --listen, "0.0.0.0:7460"]
          ports:
            - {name: seats, containerPort: 7460}
          readinessProbe:
            tcpSocket: {port: seats}
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 8Gi}  # Four games of Java entries at the usual cap.
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {sizeLimit: 4Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: bot-host}
spec:
  selector: {app.kubernetes.io/component: bot-host}
  ports: [{name: seats, port: 7460, targetPort: seats}]
