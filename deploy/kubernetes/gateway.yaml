# A client's options and baseline live in the gateway that it talks to, so there is one.
apiVersion: v1
kind: Service
metadata:
  name: pagesift-gateway
spec:
  selector: {app.kubernetes.io/name: pagesift-gateway}
  ports:
    - {name: http, port: 8931}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pagesift-gateway
spec:
  replicas: 1
  strategy: {type: Recreate} # one node at a time can mount the volume
  selector:
    matchLabels: {app.kubernetes.io/name: pagesift-gateway}
  template:
    metadata:
      labels: {app.kubernetes.io/name: pagesift-gateway}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: gateway
          image: pagesift:local
          args: [--host, 0.0.0.0, --port, "8931", --browser-addr, "pagesift-browser:50051", --filter-addr, "pagesift-filter:50053", --output-dir, /files]
          envFrom:
            - secretRef: {name: pagesift}
          ports:
            - {name: http, containerPort: 8931}
          readinessProbe:
            httpGet: {path: /healthz, port: 8931}
            periodSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: 8931}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: files, mountPath: /files}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: files, persistentVolumeClaim: {claimName: pagesift-files}}
---
# Downloads, saved outputs and files to upload.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: pagesift-files
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 5Gi}
