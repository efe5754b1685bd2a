version: 2

# The cooldown gives a poisoned release a week to be noticed and withdrawn. It does not delay security updates.
updates:
  - package-ecosystem: maven
    directory: /
    schedule:
      interval: weekly
    cooldown:
      default-days: 7
    groups:
      maven:
        update-types: [minor, patch]
    ignore:
      # Later releases do not run on JDK 17.
      - dependency-name: com.google.errorprone:error_prone_core
        versions: ["[2.43.0,)"]

  - package-ecosystem: github-actions
    directory: /
    schedule:
      interval: weekly
    cooldown:
      default-days: 7
    groups:
      actions:
        patterns: ["*"]

  # This follows containers/Dockerfile.bases. Run .ci/sync-bases on the pull request's branch.
  - package-ecosystem: docker
    directory: /containers
    schedule:
      interval: weekly
    groups:
      bases:
        patterns: ["*"]
    ignore:
      # The tools promise Node 22.
      - dependency-name: node
        update-types: ["version-update:semver-major"]

  - package-ecosystem: npm
    directory: /src/test/rigs/clients
    schedule:
      interval: weekly
    cooldown:
      default-days: 7
    groups:
      clients:
        patterns: ["*"]
