#!/usr/bin/env bash
# What test_service.py does inside its virtual machine, as an administrator would.
set -euxo pipefail
trap '(($? == 0)) || journalctl --unit vigild --no-pager --lines 60' EXIT
export HOME=/root

admin() { runuser --user admin -- "$@"; }
property() { systemctl show vigild --value --property "$1"; }
property_is() { [[ $(property "$1") == "$2" ]]; }
metric_is() { curl --silent 127.0.0.1:9753/metrics | grep -Ex "vigild_$1(\{.*\})? $2\.0" >/dev/null; }
labelled() { vigild states --json | grep "$1" >/dev/null; }
eventually() {
    local -
    set +x
    for _ in {1..300}; do "$@" && return || sleep 1; done
    return 1
}

if [[ -e /etc/vigild ]]; then
    eventually property_is ActiveState active
    labelled quiet
    [[ $(systemctl is-active mosquitto) == inactive ]]
    echo SECOND BOOT PASSED
    exit
fi

useradd --create-home admin
echo 'admin ALL=NOPASSWD: ALL' >/etc/sudoers.d/admin
chown -R admin /srv/clone
cd /srv/clone

: Set-up leaves no server running or enabled
admin bash -c 'source scripts/setup.sh; need_packages mosquitto'
[[ $(systemctl is-active mosquitto) == inactive && $(systemctl is-enabled mosquitto) == disabled ]]
[[ ! -e /usr/sbin/policy-rc.d ]]

: Install
admin scripts/install /srv/vigild-*.whl
property_is ActiveState active
[[ $(ps -o user= "$(property MainPID)") == vigild && -z $(find . -user root) ]]
eventually metric_is collector_up 1
admin sudo vigild status
admin vigild status && false

: A reload refuses bad settings
echo 'nonsense = 1' >/etc/vigild/vigild.toml
systemctl reload vigild
eventually metric_is settings_ok 0

: A password from a credential
cat >/etc/vigild/vigild.toml <<END
mqtt = { url = "mqtt://127.0.0.1:1883", username = "vigild" }
streams.host = { source = "host", warmup = 20 }
END
mosquitto_passwd -b -c /etc/mosquitto/passwords vigild secret
echo 'password_file /etc/mosquitto/passwords' >/etc/mosquitto/conf.d/passwords.conf
systemctl start mosquitto
install -m 600 <(echo secret) /etc/vigild/mqtt-password
mkdir /etc/systemd/system/vigild.service.d
printf '[Service]\nLoadCredential=mqtt-password:/etc/vigild/mqtt-password\n' >/etc/systemd/system/vigild.service.d/override.conf
systemctl daemon-reload
systemctl restart vigild
eventually metric_is mqtt_connected 1

: Label the running service
eventually metric_is warming_up 0
admin sudo vigild label calm --kind normal --category 1
labelled calm

: The watchdog replaces a frozen daemon, which remembers
property_is NRestarts 0
kill -STOP "$(property MainPID)"
eventually property_is NRestarts 1
eventually property_is ActiveState active
journalctl --unit vigild | grep 'Watchdog timeout'
metric_is warming_up 0
labelled calm

: Back up, stop cleanly, and label the stopped service
vigild backup /var/backups/vigild.db
systemctl stop vigild
property_is Result success
vigild label quiet --kind normal --category 1
[[ -z $(find /var/lib/vigild ! -user vigild) ]]
vigild backup --force /var/backups/vigild.db
[[ -z $(find /var/lib/vigild ! -user vigild) ]]

: A damaged state causes no restart loop, and a backup mends it
echo damaged >/var/lib/vigild/vigild.db
rm -f /var/lib/vigild/vigild.db-*
systemctl start vigild && false
property_is ExecMainStatus 78
property_is ActiveState failed
install -m 600 -o vigild -g vigild /var/backups/vigild.db /var/lib/vigild/vigild.db

: An upgrade keeps settings and state
admin scripts/install /srv/vigild-*.whl
eventually metric_is mqtt_connected 1
metric_is state_writable 1
labelled quiet
echo FIRST BOOT PASSED
