#!/usr/bin/env bash
# Starts a one-node SLURM on a Debian machine, as root. A machine that has a SLURM of its own is left alone.
set -euo pipefail
conf=/etc/slurm/slurm.conf # jobs are not given SLURM_CONF, so it has to be here
if sinfo >/dev/null 2>&1; then exit 0; fi
if [[ -e $conf ]] && ! grep -q '^ClusterName=tmasurv' $conf; then
    echo "$conf belongs to a cluster that does not answer." >&2
    exit 1
fi
command -v slurmctld >/dev/null || { apt-get update -qq && apt-get install -y -qq slurmctld slurmd slurm-client munge; }
mkdir -p /var/spool/tmasurv-slurm /run/munge
chown munge /run/munge
cat >$conf <<CONF
ClusterName=tmasurv
SlurmctldHost=$(hostname -s)(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
StateSaveLocation=/var/spool/tmasurv-slurm
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
ReturnToService=2
SlurmdParameters=config_overrides
NodeName=$(hostname -s) NodeAddr=127.0.0.1 CPUs=8 RealMemory=16000
PartitionName=all Nodes=ALL Default=YES State=UP
CONF
pgrep -x munged >/dev/null || runuser -u munge -- munged
slurmctld
slurmd
until sinfo --noheader --states idle | grep -q .; do sleep 1; done
