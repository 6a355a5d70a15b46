apiVersion: v1
kind: List
items:
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: rater}
    spec:
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: rater}
      minReplicas: 2
      maxReplicas: 8
      metrics:
        # A rating is all CPU, so busy raters mean that jobs are waiting.
        - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}
      behavior:
        scaleDown:  # Slowly, because a rating that is cut short starts again elsewhere.
          stabilizationWindowSeconds: 600
          policies: [{type: Pods, value: 1, periodSeconds: 120}]

  - &budget
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: relay}
    spec: &one-at-a-time
      maxUnavailable: 1
      unhealthyPodEvictionPolicy: AlwaysAllow  # Or a stuck arena would keep a node from draining.
      selector: {matchLabels: {app.kubernetes.io/component: relay}}
  - <<: *budget
    metadata: {name: gateway}
    spec: {<<: *one-at-a-time, selector: {matchLabels: {app.kubernetes.io/component: gateway}}}
  - <<: *budget
    metadata: {name: forum-ingest}
    spec: {<<: *one-at-a-time, selector: {matchLabels: {app.kubernetes.io/component: forum-ingest}}}
  - <<: *budget
    metadata: {name: submission-validator}
    spec: {<<: *one-at-a-time, selector: {matchLabels: {app.kubernetes.io/component: submission-validator}}}
  - <<: *budget
    metadata: {name: scorer}
    spec: {<<: *one-at-a-time, selector: {matchLabels: {app.kubernetes.io/component: scorer}}}
  - <<: *budget
    metadata: {name: dealer-queue}
    spec: {<<: *one-at-a-time, selector: {matchLabels: {app.kubernetes.io/component: dealer-queue}}}
  - <<: *budget
    metadata: {name: rater}
    spec: {<<: *one-at-a-time, selector: {matchLabels: {app.kubernetes.io/component: rater}}}
  - <<: *budget
    metadata: {name: web}
    spec: {<<: *one-at-a-time, selector: {matchLabels: {app.kubernetes.io/component: web}}}
  - <<: *budget
    metadata: {name: replay-fitter}
    spec: {<<: *one-at-a-time, selector: {matchLabels: {app.kubernetes.io/component: replay-fitter}}}
  - <<: *budget
    metadata: {name: tournament-runner}
    spec: {<<: *one-at-a-time, selector: {matchLabels: {app.kubernetes.io/component: tournament-runner}}}
  - <<: *budget
    metadata: {name: trial-runner}
    spec: {<<: *one-at-a-time, selector: {matchLabels: {app.kubernetes.io/component: trial-runner}}}
  - <<: *budget
    metadata: {name: bot-host}
    spec: {<<: *one-at-a-time, selector: {matchLabels: {app.kubernetes.io/component: bot-host}}}
