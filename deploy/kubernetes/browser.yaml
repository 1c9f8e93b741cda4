# The service is headless, so that callers see every instance and send each session to its own.
# Chromium's sandbox needs privileges that the container drops.
# Kubernetes kills the whole container when it runs out of memory, so --max-sessions goes with the limit.
apiVersion: v1
kind: Service
metadata:
  name: pagesift-browser
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: pagesift-browser}
  ports:
    - {name: grpc, port: 50051}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pagesift-browser
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: pagesift-browser}
  template:
    metadata:
      labels: {app.kubernetes.io/name: pagesift-browser}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      shareProcessNamespace: true # so that Chromium's orphans are reaped
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: browser
          image: pagesift-browser:local
          args: [serve, browser, --listen, "0.0.0.0:50051", --headless, --no-sandbox, --max-sessions, "20"]
          envFrom:
            - secretRef: {name: pagesift}
          ports:
            - {name: grpc, containerPort: 50051}
          readinessProbe:
            grpc: {port: 50051}
            periodSeconds: 2
          livenessProbe:
            grpc: {port: 50051}
            timeoutSeconds: 5
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        # With less than 3.8 GB of /dev/shm, Debian's Chromium keeps its shared memory in /tmp.
        - {name: tmp, emptyDir: {medium: Memory, sizeLimit: 2Gi}}
