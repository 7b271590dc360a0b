# Cloud and infrastructure tools. scripts/check_hints.py checks each flag against the tool's help.
- command: terraform init|tofu init
  phase_a:
    inject: >-
      -backend=false is enough for validating. -input=false never prompts. -upgrade moves providers past the lock file.
- command: terraform plan|tofu plan
  phase_a:
    inject: >-
      -out=FILE saves the plan for apply. -no-color -input=false suits a log. With -detailed-exitcode, 2 means changes.
- command: terraform apply|tofu apply
  phase_a:
    inject: >-
      Apply a saved plan, so that only what was read is done. -input=false fails where it would prompt.
- command: terraform validate|tofu validate
  phase_a:
    inject: >-
      It needs init, and no credentials. -json gives each problem's position.
- command: terraform fmt|tofu fmt
  phase_a:
    inject: >-
      -check -diff only reports. Subfolders need -recursive.
- command: terraform output|tofu output
  phase_a:
    inject: >-
      -raw NAME prints one value for a script. That and -json reveal sensitive values.
- command: terraform show|tofu show
  phase_a:
    inject: >-
      -json PLAN is for scripts, and holds sensitive values in clear.
- command: terraform state list|tofu state list
  phase_a:
    inject: >-
      An address narrows the list. -id=ID finds the resource that has a cloud id.
- command: terraform import|tofu import
  phase_a:
    inject: >-
      It changes the state at once; an import block can be planned first. -var-file is needed as for a plan.
- command: terraform test|tofu test
  phase_a:
    inject: >-
      Tests can create real resources. -filter=FILE runs one file, and -verbose prints each plan.
- command: pulumi preview
  phase_a:
    inject: >-
      --diff shows each property. -s STACK picks the stack, and --non-interactive never prompts.
- command: pulumi up
  phase_a:
    inject: >-
      Preview first. --target URN limits the change, and --refresh reads the real state beforehand.
- command: packer build
  phase_a:
    inject: >-
      -only=NAME builds one source. -on-error=abort leaves the machine for inspection, and it may go on costing money.
- command: ansible-playbook
  phase_a:
    inject: >-
      --check --diff shows what would change. --limit HOSTS and --tags TAGS narrow it. --syntax-check only parses.
- command: ansible
  phase_a:
    inject: >-
      -m MODULE -a ARGS runs one task. --list-hosts shows who a pattern matches before you do.
- command: ansible-inventory
  phase_a:
    inject: >-
      --graph shows the groups. --host NAME prints one host's variables.
- command: ansible-galaxy install
  phase_a:
    inject: >-
      -r FILE installs the listed requirements. --force replaces installed versions.
- command: aws
  phase_a:
    inject: >-
      --query EXPR with --output text trims a reply. --profile and --region decide where it acts. AWS_PAGER= turns the
      pager off.
- command: aws s3 sync
  phase_a:
    inject: >-
      --dryrun lists the changes. --delete removes what the source lacks. Later --exclude and --include filters win.
- command: aws s3 cp
  phase_a:
    inject: >-
      Folders need --recursive. --only-show-errors hides progress. A lone dash streams to stdout.
- command: aws s3 ls
  phase_a:
    inject: >-
      --recursive --summarize --human-readable totals a prefix, and lists every key on the way.
- command: aws ec2 describe-instances
  phase_a:
    inject: >-
      --filters narrows it on the server, and --query picks fields from a very long reply.
- command: aws logs filter-log-events
  phase_a:
    inject: >-
      --start-time takes milliseconds. --filter-pattern and --max-items keep it short.
- command: aws lambda invoke
  phase_a:
    inject: >-
      It needs an output file, and exits 0 even if the function fails: read FunctionError. --log-type Tail adds the log,
      in base64.
- command: aws cloudformation deploy
  phase_a:
    inject: >-
      --no-execute-changeset only prepares the change. IAM resources need --capabilities.
- command: aws sts get-caller-identity
  phase_a:
    inject: >-
      It shows which account the credentials belong to. --query Account prints just that.
- command: cdk diff
  phase_a:
    inject: >-
      --fail exits 1 on any difference. --exclusively leaves out the stacks that it depends on.
- command: cdk synth
  phase_a:
    inject: >-
      --quiet writes cdk.out without printing the template.
- command: cdk deploy
  phase_a:
    inject: >-
      Read the diff first. --exclusively leaves out dependencies, and --outputs-file FILE saves the outputs.
- command: gcloud
  phase_a:
    inject: >-
      --format='value(FIELD)' and --filter trim a reply. --project decides where it acts. --quiet accepts every prompt's
      default.
- command: gcloud logging read
  phase_a:
    inject: >-
      --limit N and --freshness 1h keep it short.
- command: gcloud run deploy
  phase_a:
    inject: >-
      --no-traffic deploys without serving. --set-env-vars replaces all variables; --update-env-vars keeps the rest.
- command: az
  phase_a:
    inject: >-
      --query EXPR with -o tsv trims a reply. --subscription decides where it acts. --only-show-errors hides warnings.
- command: rclone sync
  phase_a:
    when: first_use
    inject: >-
      It deletes what the source lacks; copy does not. --dry-run lists the changes, and --max-delete N bounds them.
- command: actionlint
  phase_a:
    inject: >-
      -oneline gives one line a finding. -ignore REGEX hides a known one.
- command: yamllint
  phase_a:
    inject: >-
      -f parsable gives one line a finding. -s fails on warnings too.
