apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  revisionHistoryLimit: 3
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  template:
    metadata:
      labels: {emlin/role: service}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9460"}
    spec:
      terminationGracePeriodSeconds: 30
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {emlin/role: service}}
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: emlin
          image: emlin
          envFrom:
            - configMapRef: {name: settings}
          env:
            - name: EMLIN_POSTGRES_URL
              valueFrom: {secretKeyRef: {name: passwords, key: DATABASE_URL}}
            - name: SERVICES_PASSWORD
              valueFrom: {secretKeyRef: {name: passwords, key: SERVICES_PASSWORD}}
            - name: GATEWAY_PASSWORD
              valueFrom: {secretKeyRef: {name: passwords, key: GATEWAY_PASSWORD}}
            - name: EMLIN_NATS_URL
              value: $(NATS_SCHEME)://emlin.services:$(SERVICES_PASSWORD)@nats:4222
            - name: EMLIN_GATEWAY_URL
              value: $(NATS_SCHEME)://emlin.gateway:$(GATEWAY_PASSWORD)@nats:4222
          ports:
            - {name: probes, containerPort: 9460}
          startupProbe:
            httpGet: {path: /livez, port: probes}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /livez, port: probes}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: probes}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: authority, mountPath: /etc/emlin, readOnly: true}
      volumes:
        - {name: tmp, emptyDir: {sizeLimit: 1Gi}}
        - {name: authority, configMap: {name: authority, optional: true}}
