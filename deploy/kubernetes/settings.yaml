# Settings for every service. Addresses and keys are in the secret named unstencil.
apiVersion: v1
kind: ConfigMap
metadata:
  name: unstencil
data:
  UNSTENCIL_LOG_FORMAT: json
  # The default is one process for each core of the node, whatever the pod may use. Add pods instead.
  UNSTENCIL_CONCURRENCY: "1"
  UNSTENCIL_METRICS_HOST: 0.0.0.0
  UNSTENCIL_METRICS_PORT: "9100"
