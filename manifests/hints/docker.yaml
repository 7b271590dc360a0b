# Docker, Compose and Podman. scripts/check_hints.py checks each flag against the tool's help.
- command: docker build
  phase_a:
    inject: >-
      --target STAGE stops early. --build-arg values stay in the image's history, so pass no secrets that way.
- command: docker run
  phase_a:
    inject: >-
      --rm removes the container afterwards. -t fails without a terminal. Options go before the image's name.
- command: docker exec
  phase_a:
    inject: >-
      -i passes stdin; -t fails without a terminal. -u USER and -w DIR set the user and folder.
- command: docker ps
  phase_a:
    inject: >-
      -a includes stopped containers. --filter name=TEXT and --format TEMPLATE keep it short.
- command: docker logs
  phase_a:
    inject: >-
      --tail 100 or --since 10m keeps it short. -f never ends. The container's stderr arrives on stderr.
- command: docker inspect
  phase_a:
    inject: >-
      --format '{{json .State}}' prints one part of a long document.
- command: docker images
  phase_a:
    inject: >-
      --filter dangling=true lists untagged images. --format TEMPLATE picks columns.
- command: docker pull
  phase_a:
    inject: >-
      -q hides progress. --platform linux/amd64 picks an architecture.
- command: docker push
  phase_a:
    inject: >-
      Tag the image with the registry's name first. -q hides progress.
- command: docker cp
  phase_a:
    inject: >-
      It works on stopped containers too. -a keeps owners, and -L follows a link.
- command: docker stats
  phase_a:
    when: first_use
    inject: >-
      It never ends without --no-stream.
- command: docker history
  phase_a:
    inject: >-
      --no-trunc shows each layer's whole command.
- command: docker system df
  phase_a:
    inject: >-
      -v shows which images and volumes take the space.
- command: docker system prune
  phase_a:
    when: first_use
    inject: >-
      It acts on every project on the machine. --filter until=24h spares recent things, and --volumes deletes data.
- command: docker volume ls
  phase_a:
    inject: >-
      --filter dangling=true lists volumes that no container uses.
- command: docker network inspect
  phase_a:
    inject: >-
      --format '{{json .Containers}}' lists who is attached.
- command: docker compose up|docker-compose up
  phase_a:
    when: first_use
    inject: >-
      It never ends without -d. --wait returns once services are healthy. --build picks up changed code.
- command: docker compose down|docker-compose down
  phase_a:
    inject: >-
      -v also deletes volumes, and the data in them. --remove-orphans clears services that the file no longer has.
- command: docker compose logs|docker-compose logs
  phase_a:
    inject: >-
      Name the service. --tail 100 or --since 10m keeps it short. -f never ends.
- command: docker compose exec|docker-compose exec
  phase_a:
    inject: >-
      -T works without a terminal. -e KEY=VALUE and -u USER apply to this command only.
- command: docker compose run|docker-compose run
  phase_a:
    inject: >-
      --rm removes the container afterwards, and --no-deps starts nothing else. Ports need --service-ports.
- command: docker compose build|docker-compose build
  phase_a:
    inject: >-
      Name the service. --pull refreshes base images, and --no-cache rebuilds every layer.
- command: docker compose ps|docker-compose ps
  phase_a:
    inject: >-
      -a includes services that have exited. --format json is for scripts.
- command: docker compose config|docker-compose config
  phase_a:
    inject: >-
      -q only validates. The full output holds the values of secrets from .env; --no-interpolate leaves them out.
- command: podman run
  phase_a:
    inject: >-
      --rm removes the container afterwards. --userns=keep-id keeps your ownership of mounted files.
- command: podman build
  phase_a:
    inject: >-
      --target STAGE stops early. --format docker keeps HEALTHCHECK and SHELL instructions.
- command: hadolint
  phase_a:
    inject: >-
      --ignore RULE skips one rule. --failure-threshold error lets warnings pass.
