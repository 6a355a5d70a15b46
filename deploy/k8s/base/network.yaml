apiVersion: v1
kind: List
items:
  - &policy
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata: {name: deny-all-but-dns}  # The next gives DNS back, to all but the bot host.
    spec:
      podSelector: {}
      policyTypes: [Ingress, Egress]

  - <<: *policy
    metadata: {name: dns}
    spec:
      podSelector:
        matchExpressions: &trusted [{key: app.kubernetes.io/component, operator: NotIn, values: [bot-host]}]
      policyTypes: [Egress]
      egress:
        # To any address, because a node's own DNS cache is not a pod.
        - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]

  - <<: *policy
    metadata: {name: to-postgres}
    spec:
      podSelector: &ours {matchLabels: {app.kubernetes.io/name: emlin}, matchExpressions: *trusted}
      policyTypes: [Egress]
      egress:
        - to: [{podSelector: &postgres {matchLabels: {app.kubernetes.io/component: postgres}}}]
          ports: [{port: 5432}]

  - <<: *policy
    metadata: {name: postgres}
    spec:
      podSelector: *postgres
      policyTypes: [Ingress]
      ingress:
        - {from: [{podSelector: *ours}], ports: [{port: 5432}]}

  - <<: *policy
    metadata: {name: services}
    spec:
      podSelector: &services {matchLabels: {emlin/role: service}}
      policyTypes: [Ingress, Egress]
      ingress:
        - from: [{namespaceSelector: {matchLabels: {emlin/monitoring: "true"}}}]
          ports: [{port: 9460}]
      egress:
        - to: [{podSelector: &nats {matchLabels: {app.kubernetes.io/component: nats}}}]
          ports: [{port: 4222}]

  - <<: *policy
    metadata: {name: nats}
    spec:
      podSelector: *nats
      policyTypes: [Ingress, Egress]
      ingress:
        - {from: [{podSelector: *services}], ports: [{port: 4222}]}
        - {from: [{podSelector: *nats}], ports: [{port: 6222}]}
      egress:
        - {to: [{podSelector: *nats}], ports: [{port: 6222}]}

  - <<: *policy
    metadata: {name: web}
    spec:
      podSelector: {matchLabels: {app.kubernetes.io/component: web}}
      policyTypes: [Ingress]
      ingress:
        - from: [{namespaceSelector: {matchLabels: {emlin/ingress: "true"}}}]
          ports: [{port: 8460}]

  - <<: *policy
    metadata: {name: forum-ingest}
    spec:
      podSelector: {matchLabels: {app.kubernetes.io/component: forum-ingest}}
      policyTypes: [Egress]
      egress:
        - to:  # Public addresses only.
            - ipBlock:
                cidr: 0.0.0.0/0
                except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
            - ipBlock: {cidr: "2000::/3"}
          ports: [{port: 80}, {port: 443}]

  - <<: *policy
    metadata: {name: tournament-runner}
    spec:
      podSelector: &runners {matchLabels: {app.kubernetes.io/component: tournament-runner}}
      policyTypes: [Egress]
      egress:
        - to: [{podSelector: &bot-host {matchLabels: {app.kubernetes.io/component: bot-host}}}]
          ports: [{port: 7460}]

  - <<: *policy
    metadata: {name: bot-host}
    spec:
      podSelector: *bot-host
      policyTypes: [Ingress]
      ingress:
        - {from: [{podSelector: *runners}], ports: [{port: 7460}]}
