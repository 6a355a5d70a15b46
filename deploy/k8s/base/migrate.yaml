apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  backoffLimit: 10
  ttlSecondsAfterFinished: 60  # A Job cannot be changed, so it makes way for the next release's.
  template:
    metadata:
      labels: {app.kubernetes.io/component: migrate}
    spec:
      restartPolicy: OnFailure
      containers:
        - name: emlin
          image: emlin
          args: [log, migrate]
          env:
            - name: EMLIN_POSTGRES_URL
              valueFrom: {secretKeyRef: {name: passwords, key: DATABASE_URL}}
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: authority, mountPath: /etc/emlin, readOnly: true}
      volumes:
        - {name: authority, configMap: {name: authority, optional: true}}
