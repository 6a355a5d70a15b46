apiVersion: apps/v1
kind: StatefulSet
metadata: {name: postgres}
spec:
  serviceName: postgres
  selector:
    matchLabels: &postgres {app.kubernetes.io/component: postgres}
  template:
    metadata: {labels: *postgres}
    spec:
      securityContext: {runAsUser: 999, runAsGroup: 999, fsGroup: 999}
      terminationGracePeriodSeconds: 60
      containers:
        - name: postgres
          image: postgres:17.11
          # docs/deployment.md counts the connections.
          args: [-c, max_connections=400, -c, shared_buffers=512MB]
          env:
            - name: POSTGRES_PASSWORD
              valueFrom: {secretKeyRef: {name: passwords, key: SUPERUSER_PASSWORD}}
            - name: DATABASE_PASSWORD
              valueFrom: {secretKeyRef: {name: passwords, key: DATABASE_PASSWORD}}
            - {name: POSTGRES_INITDB_ARGS, value: --data-checksums}
            # Not the volume's root, which belongs to root and may hold lost+found.
            - {name: PGDATA, value: /var/lib/postgresql/data/cluster}
          ports:
            - {name: postgres, containerPort: 5432}
          # No liveness probe: killing a database that is busy or recovering only makes it start again.
          readinessProbe:
            # pg_isready would pass even if owner.sql had failed. The superuser gets in when all other places are taken.
            exec: {command: [psql, --host=127.0.0.1, --username=postgres, --dbname=emlin, --command=SELECT]}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 500m, memory: 3Gi}
            limits: {memory: 3Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql/data}
            - {name: first-run, mountPath: /docker-entrypoint-initdb.d, readOnly: true}
            - {name: socket, mountPath: /var/run/postgresql}
            - {name: tmp, mountPath: /tmp}
            - {name: shm, mountPath: /dev/shm}
      volumes:
        - {name: first-run, configMap: {name: postgres}}
        - {name: socket, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        - {name: shm, emptyDir: {medium: Memory, sizeLimit: 256Mi}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 20Gi}}
---
apiVersion: v1
kind: Service
metadata: {name: postgres}
spec:
  clusterIP: None
  selector: {app.kubernetes.io/component: postgres}
  ports: [{name: postgres, port: 5432}]
