# kubectl, Helm and their neighbours. scripts/check_hints.py checks each flag against the tool's help.
- command: kubectl get
  phase_a:
    inject: >-
      -A covers all namespaces, and -l KEY=VALUE filters. -o wide adds nodes; -o jsonpath=EXPR prints one field. -w
      never ends.
- command: kubectl describe
  phase_a:
    inject: >-
      The events at the end usually hold the cause. -l KEY=VALUE picks by label.
- command: kubectl logs
  phase_a:
    inject: >-
      --previous shows the container that crashed. --tail 100 or --since 10m keeps it short, and -c picks the container.
- command: kubectl apply
  phase_a:
    inject: >-
      Check which cluster the context names. --dry-run=server validates without changing it. -k DIR applies a
      kustomization.
- command: kubectl diff
  phase_a:
    inject: >-
      -f FILE shows what apply would change. Exit code 1 only means that there are differences.
- command: kubectl delete
  phase_a:
    inject: >-
      --dry-run=client lists what would go. Deleting a namespace deletes all that is in it.
- command: kubectl exec
  phase_a:
    inject: >-
      The command goes after --. -c picks the container. -t fails without a terminal.
- command: kubectl create
  phase_a:
    inject: >-
      --dry-run=client -o yaml prints a manifest and creates nothing.
- command: kubectl patch
  phase_a:
    inject: >-
      --type merge replaces whole lists; the default merges them by key where it can. --dry-run=server shows the result.
- command: kubectl scale
  phase_a:
    inject: >-
      --replicas N can be undone by an autoscaler or the next apply. --current-replicas N guards against a race.
- command: kubectl rollout status
  phase_a:
    inject: >-
      It waits until the rollout ends; --timeout 2m bounds that.
- command: kubectl rollout undo
  phase_a:
    inject: >-
      --to-revision N picks one from rollout history.
- command: kubectl wait
  phase_a:
    inject: >-
      --for=condition=Ready with --timeout 2m replaces a polling loop.
- command: kubectl port-forward
  phase_a:
    when: first_use
    inject: >-
      It never ends, so run it in the background. It listens on localhost unless --address says otherwise.
- command: kubectl top pod
  phase_a:
    inject: >-
      --sort-by memory puts the largest first, and --containers splits each pod. It needs metrics-server.
- command: kubectl events
  phase_a:
    inject: >-
      --for pod/NAME narrows it to one object, and --types Warning to problems.
- command: kubectl explain
  phase_a:
    inject: >-
      KIND.spec.FIELD describes one field. --recursive lists all below it.
- command: kubectl auth can-i
  phase_a:
    inject: >-
      --list shows all that you may do in a namespace.
- command: kubectl config view
  phase_a:
    inject: >-
      --minify shows only the current context. --raw prints credentials.
- command: kubectl debug
  phase_a:
    inject: >-
      --image IMAGE --target CONTAINER adds tools beside a container that has no shell.
- command: helm install
  phase_a:
    inject: >-
      --dry-run renders without installing. --wait --timeout 5m waits for readiness. --create-namespace makes the
      namespace.
- command: helm upgrade
  phase_a:
    inject: >-
      --install also covers the first time. Giving new values drops the earlier ones unless you add --reuse-values.
- command: helm template
  phase_a:
    inject: >-
      -s templates/FILE renders one file. --debug prints YAML that fails to parse.
- command: helm lint
  phase_a:
    inject: >-
      --strict fails on warnings. -f FILE checks with your own values.
- command: helm list
  phase_a:
    inject: >-
      -A covers all namespaces. --failed and --pending find stuck releases.
- command: helm get values
  phase_a:
    inject: >-
      --all includes the chart's defaults. --revision N shows an earlier release.
- command: helm rollback
  phase_a:
    inject: >-
      Without a revision it goes back one. --wait waits for readiness.
- command: kustomize build
  phase_a:
    inject: >-
      -o PATH writes the long output to a file. Helm charts need --enable-helm.
- command: kind create cluster
  phase_a:
    when: first_use
    inject: >-
      It switches the current kubectl context. --name keeps clusters apart, and --wait 2m waits for readiness.
- command: minikube start
  phase_a:
    inject: >-
      It switches the current kubectl context. -p NAME keeps clusters apart, and --driver picks the runtime.
