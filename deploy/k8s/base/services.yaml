# The services. every-pod.yaml, every-service.yaml and some-services.yaml fill them in.
apiVersion: v1
kind: List
items:
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: relay}
    spec:
      selector: {matchLabels: &relay {app.kubernetes.io/component: relay}}
      template:
        metadata: {labels: *relay}
        spec: {containers: [{name: emlin, args: [serve, relay]}]}

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: gateway}
    spec:
      selector: {matchLabels: &gateway {app.kubernetes.io/component: gateway}}
      template:
        metadata: {labels: *gateway}
        spec: {containers: [{name: emlin, args: [serve, gateway]}]}

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: forum-ingest}
    spec:
      selector: {matchLabels: &forum-ingest {app.kubernetes.io/component: forum-ingest}}
      template:
        metadata: {labels: *forum-ingest}
        spec: {containers: [{name: emlin, args: [serve, forum-ingest]}]}

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: submission-validator}
    spec:
      selector: {matchLabels: &submission-validator {app.kubernetes.io/component: submission-validator}}
      template:
        metadata: {labels: *submission-validator}
        spec: {containers: [{name: emlin, args: [serve, submission-validator]}]}

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: scorer}
    spec:
      selector: {matchLabels: &scorer {app.kubernetes.io/component: scorer}}
      template:
        metadata: {labels: *scorer}
        spec: {containers: [{name: emlin, args: [serve, scorer]}]}

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: dealer-queue}
    spec:
      selector: {matchLabels: &dealer-queue {app.kubernetes.io/component: dealer-queue}}
      template:
        metadata: {labels: *dealer-queue}
        spec: {containers: [{name: emlin, args: [serve, dealer-queue]}]}

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: rater}
    spec:
      selector: {matchLabels: &rater {app.kubernetes.io/component: rater}}
      template:
        metadata: {labels: *rater}
        spec: {containers: [{name: emlin, args: [serve, rater]}]}

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: replay-fitter}
    spec:
      selector: {matchLabels: &replay-fitter {app.kubernetes.io/component: replay-fitter}}
      template:
        metadata: {labels: *replay-fitter}
        spec: {containers: [{name: emlin, args: [serve, replay-fitter]}]}

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: tournament-runner}
    spec:
      selector: {matchLabels: &tournament-runner {app.kubernetes.io/component: tournament-runner}}
      template:
        metadata: {labels: *tournament-runner}
        spec: {containers: [{name: emlin, args: [serve, tournament-runner]}]}

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: trial-runner}
    spec:
      selector: {matchLabels: &trial-runner {app.kubernetes.io/component: trial-runner}}
      template:
        metadata: {labels: *trial-runner}
        spec: {containers: [{name: emlin, args: [serve, trial-runner]}]}

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      selector: {matchLabels: &web {app.kubernetes.io/component: web}}
      template:
        metadata: {labels: *web}
        spec: {containers: [{name: emlin, args: [serve, web]}]}

  - apiVersion: v1
    kind: Service
    metadata: {name: web}
    spec:
      selector: *web
      ports: [{name: http, port: 80, targetPort: http}]
