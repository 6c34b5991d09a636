"""Destructive uses of developers' and operators' tools, in the notation of `usages`."""

import re

TOOLS = {
    "throws away work or history in Git": """
        git reset --hard|--merge
        git push -f|-d|--force*|--delete|--mirror|--prune|+*|:* !-n
        git clean -f|--force !-n
        git checkout -f|--force|--|.
        git switch -f|--force|--discard-changes
        git restore !--staged|-S
        git restore --worktree|-W
        git branch -D|-M|-f|--force
        git stash drop|clear
        git rm !--cached|-n
        git filter-branch|filter-repo|prune
        git reflog expire|delete
        git gc --prune=now|--prune=all
        git update-ref|tag -d|--delete
        git worktree|submodule remove|deinit -f|--force
    """,
    "throws away work in version control": """
        hg strip|purge|revert|rollback
        svn revert|delete|rm|del
        p4 obliterate|revert
    """,
    "removes or stops containers, images or volumes": """
        docker|podman|nerdctl|crictl rm|rmi|kill
        docker|podman|nerdctl stop ~$*|`*|-a|--all
        docker|podman|nerdctl system|volume|image|container|network|builder|buildx prune|rm|remove|reset|kill
        docker|podman stack|service|secret|node|pod|machine|swarm|compose rm|remove|leave|kill
        docker|podman|nerdctl compose down -v|--volumes|--rmi*
        docker-compose|podman-compose down -v|--volumes|--rmi*
        docker-compose|podman-compose rm|kill
    """,
    "removes or stops something in a cluster": """
        kubectl|oc|k|microk8s.kubectl delete|drain|cordon
        kubectl|oc scale --replicas=0|0
        kubectl|oc replace|apply --force|--prune
        helm uninstall|delete|del|un|rollback
        kubeadm reset
        etcdctl del|rm
        nomad ~stop|purge
    """,
    "destroys infrastructure": """
        terraform|tofu|terragrunt|pulumi|cdk|cdktf|vagrant destroy|down|taint|force-unlock
        terraform|tofu|terragrunt apply -destroy|--destroy|-auto-approve|--auto-approve
        terraform|tofu|pulumi|terragrunt state|workspace|stack|run-all rm|delete|destroy
        serverless|sls remove
        virsh destroy|undefine|reset|shutdown|*-delete|vol-wipe|*-destroy|snapshot-revert
        vboxmanage ~unregistervm|--delete|poweroff|delete
        qm|pct|xl destroy|stop|rollback|delsnapshot
        ansible|ansible-playbook ~*state=absent*
    """,
    "deletes stored data": """
        aws s3 sync --delete
        gsutil rsync -d
        rclone sync|move|cleanup|deletefile|rmdirs
        hdfs|hadoop -rm|-rmr|-format|-expunge
        curl ~delete|-xdelete|--request=delete -X|-xdelete|--request*
        http|https|xh delete @
        invoke-restmethod|invoke-webrequest|irm|iwr ~delete -method
        npm|yarn|pnpm|cargo|gem unpublish|yank
        adb ~uninstall|reboot
        pm uninstall|clear @
    """,
    "deletes data in a database": """
        dropdb|dropuser|pg_dropcluster|pg_resetwal
        pg_restore -c|--clean
        mongorestore --drop
        mysqladmin|mariadb-admin ~drop|shutdown
        redis-cli|valkey-cli ~flushall|flushdb|shutdown|del|unlink
        rails|rake db:drop*|db:reset|db:purge|db:schema:load|db:migrate:reset|db:truncate_all|db:rollback
        manage.py|django-admin flush|reset_db
        manage.py|django-admin migrate ~zero
        artisan migrate:fresh|migrate:reset|migrate:refresh|db:wipe
        prisma ~reset|--force-reset|--accept-data-loss
        alembic downgrade
        flyway|liquibase|mix|sequelize ~clean|dropall|drop-all|ecto.drop|ecto.reset|db:drop
        rabbitmqctl reset|force_reset
    """,
}

# Tools with too many subcommands to list say what they do in a verb.
_MANAGER = re.compile(
    r"aws|gcloud|gsutil|bq|az|azcopy|azd|oci|ibmcloud|aliyun|openstack|nova|hcloud|scw|heroku|fly|vercel|netlify|wrangler"
    r"|firebase|supabase|railway|gh|glab|rclone|s3cmd|s5cmd|mc|vault|consul|argocd|flux|velero|minikube|kind|k3d|kops"
    r"|lxc|incus|multipass|govc|ceph|rbd|gluster|sam|eb|cf|sf|sfdx|dotnet|wp|drush|databricks|airflow|celery|ollama"
    r"|pvesm|pveum|snapper|certbot|kafka-[a-z-]+|[a-z0-9]{2,20}(ctl|-cli|adm|-admin)"
)
_STRONG = "delete|destroy|terminate|purge|prune|wipe|drop|uninstall|erase|nuke"
_ANY_VERB = re.compile(
    rf"(--|[a-z-]+[:.]|batch-)?({_STRONG}|remove|rm|rb|del|deregister|deallocate|revoke)([-_][a-z_-]+)?"
)
_STRONG_VERB = re.compile(rf"(--)?({_STRONG})(-all)?")
_READS = re.compile(r"(list|ls|get|describe|show|view|search|help|status|logs?|create|cp|run|start|read)(-.*)?")
_FORCE = {"--force", "--yes", "--all", "-y", "-f", "--no-confirm", "--confirm", "--recursive"}


def verb_effect(name: str, args: list[str]) -> str | None:
    """Return the effect of a tool of the kind above, or of an unknown one told to destroy something unasked."""
    if _MANAGER.fullmatch(name):
        verb = _ANY_VERB
    elif not _FORCE.isdisjoint(args):
        verb = _STRONG_VERB
    else:
        return None
    for arg in args[:12]:
        if verb.fullmatch(arg[:80]) or arg in ("stop-instances", "schedule-key-deletion", "pg:reset", "DELETE"):
            return "deletes or stops something that it manages"
        if _READS.fullmatch(arg) and (name, arg) != ("gcloud", "run") and "delete" not in arg and "logs" not in arg:
            break
    return None
