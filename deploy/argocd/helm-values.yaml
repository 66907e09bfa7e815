# Values for the argo-cd Helm chart that add the sidecar.
repoServer:
  extraContainers:
    - name: capstan
      # Build it from the Dockerfile beside this file.
      image: registry.example.com/capstan-argocd:0.1.0
      command: [/var/run/argocd/argocd-cmp-server]
      env:
        - name: CAPSTAN_BACKSTAGE_URL
          value: https://backstage.example.com
        # Uncomment to enforce the policies in the ConfigMap capstan-policies.
        # - name: CAPSTAN_POLICY_PATH
        #   value: /etc/capstan/policies
        # Uncomment to expand resources with the Katalogs in the ConfigMap capstan-katalogs.
        # - name: CAPSTAN_KATALOG_PATH
        #   value: /etc/capstan/katalogs
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities:
          drop: [ALL]
        seccompProfile:
          type: RuntimeDefault
      volumeMounts:
        - name: var-files
          mountPath: /var/run/argocd
        - name: plugins
          mountPath: /home/argocd/cmp-server/plugins
        # Not the repo-server's own /tmp, which holds every repository.
        - name: capstan-tmp
          mountPath: /tmp
        - name: capstan-policies
          mountPath: /etc/capstan/policies
          readOnly: true
        - name: capstan-katalogs
          mountPath: /etc/capstan/katalogs
          readOnly: true
  volumes:
    - name: capstan-tmp
      emptyDir: {}
    - name: capstan-policies
      configMap:
        name: capstan-policies
        optional: true
    - name: capstan-katalogs
      configMap:
        name: capstan-katalogs
        optional: true
