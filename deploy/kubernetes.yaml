# Three replicas of an app, for an ingress that ends TLS. Change the image and the two addresses, and make the secret:
#
#   kubectl create secret generic capsmith-app --from-env-file=secrets.env   # MCP_BEARER_TOKEN and TOKEN
#
# To have everyone sign in as themselves, fill secrets.env as in sign-in.env instead.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: capsmith-app
spec:
  replicas: 3
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app: capsmith-app }
  template:
    metadata:
      labels: { app: capsmith-app }
    spec:
      automountServiceAccountToken: false
      # The pause below, plus SHUTDOWN_TIMEOUT_MS.
      terminationGracePeriodSeconds: 70
      containers:
        - name: app
          image: registry.example.com/capsmith-app:1.0.0
          ports:
            - { name: http, containerPort: 8000 }
          env:
            - { name: BASE_URL, value: "https://api.example.com" }
            - { name: MCP_PUBLIC_URL, value: "https://tools.example.com/mcp" }
            # The service's name, for callers in the same namespace.
            - { name: MCP_ALLOWED_HOSTS, value: capsmith-app }
          envFrom:
            - secretRef: { name: capsmith-app }
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            timeoutSeconds: 3
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
          lifecycle:
            # Time for the service to stop sending here, before SIGTERM closes the port.
            preStop:
              exec: { command: [sleep, "5"] }
          resources:
            requests: { cpu: 100m, memory: 192Mi }
            # A large upload is held several times over. With less memory, lower MAX_REQUEST_BYTES.
            limits: { memory: 2Gi }
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
---
apiVersion: v1
kind: Service
metadata:
  name: capsmith-app
spec:
  selector: { app: capsmith-app }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: capsmith-app
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: capsmith-app }
