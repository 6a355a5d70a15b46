# Leaves Postgres out. DATABASE_URL, in the Secret, names yours.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

patches:
  - target: {name: postgres}
    patch: |
      $patch: delete
      apiVersion: v1
      kind: Any
      metadata: {name: postgres}
  - target: {kind: NetworkPolicy, name: to-postgres}
    patch: |
      - {op: remove, path: /spec/egress/0/to}
