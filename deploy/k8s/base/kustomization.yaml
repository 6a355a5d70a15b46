# One of each service, three NATS nodes and Postgres, closed to the outside. docs/deployment.md says how to install it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: emlin

resources:
  - namespace.yaml
  - services.yaml
  - bot-host.yaml
  - migrate.yaml
  - nats.yaml
  - postgres.yaml
  - network.yaml

labels:
  - pairs: {app.kubernetes.io/name: emlin}
    includeTemplates: true

# No registry can have this name, so nothing is pulled until an overlay names yours.
images:
  - {name: emlin, newName: registry.invalid/emlin, newTag: 0.1.0}

configMapGenerator:
  - name: settings
    literals:
      - NATS_SCHEME=nats
      - EMLIN_STREAM_REPLICAS=3
      - EMLIN_BOT_HOST=bot-host:7460
  - name: nats
    files: [config/server.conf, config/cluster.conf, config/clients.conf]
  - name: postgres
    files: [config/owner.sql]

patches:
  - path: every-pod.yaml
    target: {kind: Deployment|StatefulSet|Job}
  - path: every-service.yaml
    target: {kind: Deployment, labelSelector: "!emlin/untrusted"}
  - path: some-services.yaml

# NATS's accounts are written with the very addresses and passwords that the services use.
replacements:
  - source: {kind: Deployment, name: relay, fieldPath: spec.template.spec.containers.0.env}
    targets:
      - select: {kind: StatefulSet, name: nats}
        fieldPaths: [spec.template.spec.initContainers.*.env]
