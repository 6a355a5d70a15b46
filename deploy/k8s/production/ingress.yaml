# NATS speaks first and then starts TLS itself, so the balancer must pass TCP through untouched.
apiVersion: v1
kind: Service
metadata: {name: bots}
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  selector: {app.kubernetes.io/component: nats}
  ports: [{name: clients, port: 4222, appProtocol: tcp}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: bots}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/component: nats}}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 4222}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec:
  tls:
    - {hosts: [from-web-url], secretName: web-tls}
  rules:
    - host: from-web-url
      http:
        paths:
          - {path: /, pathType: Prefix, backend: {service: {name: web, port: {name: http}}}}
