apiVersion: apps/v1
kind: Deployment
metadata: {name: rater}
spec:
  template:
    spec:
      containers:
        - name: emlin
          env:
            - name: EMLIN_RATER_THREADS
              valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: "1"}}
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {cpu: "2", memory: 2Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: forum-ingest}
spec:
  template:
    spec:
      containers:
        - name: emlin
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: forums, optional: true}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers:
        - name: emlin
          ports:
            - {name: http, containerPort: 8460}
          # Ready whenever it serves pages. /readyz fails on every replica at once if NATS is away or an arena is stuck.
          readinessProbe:
            httpGet: {path: /static/icon.svg, port: http}
          lifecycle:
            preStop: {sleep: {seconds: 5}}  # Until the ingress has stopped sending requests here.
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: replay-fitter}
spec:
  template:
    spec:
      containers:
        - name: emlin
          resources:
            limits: {memory: 2Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: tournament-runner}
spec:
  template:
    spec:
      containers:
        - name: emlin
          env:
            - {name: EMLIN_TOURNAMENT_GAMES, value: "2"}
          resources:
            limits: {memory: 1Gi}
