# Two of each service, autoscaled raters, and ways in for bots and browsers. Set the image and the two addresses.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: emlin

resources:
  - ../base
  - ingress.yaml
  - scaling.yaml

# components: [../outside-postgres]

labels:
  - pairs: {app.kubernetes.io/name: emlin}

images:
  - {name: registry.invalid/emlin, newName: registry.example.org/emlin}

configMapGenerator:
  - name: settings
    behavior: merge
    literals:
      - EMLIN_BOTS_URL=tls://bots.example.org:4222
      - EMLIN_WEB_URL=https://emlin.example.org
      - NATS_SCHEME=tls
  - name: nats
    behavior: merge
    files: [clients.conf]

patches:
  - path: nats-tls.yaml
  - target: {kind: Deployment}
    patch: |
      - {op: add, path: /spec/replicas, value: 2}
  - target: {kind: Deployment, name: rater}  # The autoscaler owns its count.
    patch: |
      - {op: remove, path: /spec/replicas}

replacements:
  - source: {kind: ConfigMap, name: settings, fieldPath: data.EMLIN_WEB_URL, options: {delimiter: /, index: 2}}
    targets:
      - select: {kind: Ingress}
        fieldPaths: [spec.rules.0.host, spec.tls.0.hosts.0]
