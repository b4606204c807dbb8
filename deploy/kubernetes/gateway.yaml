# Takes pages over HTTP. Put an Ingress with TLS in front of the Service.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
spec:
  replicas: 2
  selector:
    matchLabels: {app: unstencil, component: gateway}
  template:
    metadata:
      labels: {app: unstencil, component: gateway}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: gateway
          image: unstencil
          command: [unstencil, service, gateway, --host, 0.0.0.0, --port, "8000"]
          envFrom:
            - configMapRef: {name: unstencil}
          env:
            - name: UNSTENCIL_STORE
              valueFrom:
                secretKeyRef: {name: unstencil, key: store}
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: unstencil, key: redis-password}
            - name: UNSTENCIL_BROKER
              value: redis://:$(REDIS_PASSWORD)@redis:6379/0
            - name: UNSTENCIL_API_KEY
              valueFrom:
                secretKeyRef: {name: unstencil, key: api-key}
          ports:
            - {name: http, containerPort: 8000}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
      volumes:
        - {name: scratch, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: gateway
spec:
  selector: {app: unstencil, component: gateway}
  ports:
    - {name: http, port: 8000, targetPort: http}
