"""A real IMAP server (Dovecot) on loopback, with its configuration and mail in a directory of its own."""

import grp
import imaplib
import os
import pwd
import shutil
import socket
import ssl
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import pytest
import trustme

PASSWORD = 'pä"ss word'
TOKEN = "ya29.access-token"

_CONFIGURATION = """
base_dir = {home}/run
state_dir = {home}/state
log_path = {home}/log
protocols = imap
listen = 127.0.0.1
ssl = yes
ssl_cert = <{home}/server.pem
ssl_key = <{home}/server.pem
auth_mechanisms = {mechanism}
auth_failure_delay = 0
first_valid_uid = 1
mail_fsync = never
mail_location = maildir:~/Maildir
{unprivileged}
passdb {{
  driver = passwd-file
  args = username_format=%d {home}/passwords
}}
userdb {{
  driver = static
  args = uid={uid} gid={gid} home={home}/mail/%n
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  service_count = 0
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""


class ImapServer:
    """Serves inside `with`. Every `folder()` is a new user's inbox."""

    def __init__(self, oauth=False):
        """With `oauth` it takes XOAUTH2 alone, and `TOKEN` is the one good token."""
        self.oauth = oauth

    def __enter__(self):
        program = shutil.which("dovecot", path=f"{os.environ.get('PATH', '')}:/usr/sbin")
        if program is None:
            give_up = pytest.fail if os.environ.get("CI") else pytest.skip
            give_up("needs Dovecot: apt-get install dovecot-imapd")
        # Not under tmp_path: a socket's path is short, and Dovecot's own users must reach it.
        self.home = home = Path(tempfile.mkdtemp(prefix="imap-"))
        self.port, self.tls_port = _free_ports()
        self.ca_file = home / "ca.pem"
        self._configure()
        self._process = subprocess.Popen([program, "-F", "-c", home / "dovecot.conf"])
        for _ in range(400):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return self
            if self._process.poll() is not None:
                break
            time.sleep(0.025)
        self.__exit__()
        pytest.fail("Dovecot did not start")

    def __exit__(self, *_):
        self._process.terminate()
        self._process.wait(20)
        shutil.rmtree(self.home, ignore_errors=True)

    def folder(self):
        return Folder(self, f"{uuid4().hex}@ovens.example")

    def _configure(self):
        home, is_root = self.home, os.getuid() == 0
        owner = pwd.getpwnam("nobody") if is_root else pwd.getpwuid(os.getuid())
        home.chmod(0o755)
        (home / "mail").mkdir()
        os.chown(home / "mail", owner.pw_uid, owner.pw_gid)
        secret, mechanism = (TOKEN, "xoauth2") if self.oauth else (PASSWORD, "plain")
        (home / "passwords").write_text(f"ovens.example:{{PLAIN}}{secret}\n", encoding="utf-8")
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.ca_file)
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(home / "server.pem")
        unprivileged = (
            f"default_internal_user = {owner.pw_name}\ndefault_login_user = {owner.pw_name}\n"
            f"default_internal_group = {grp.getgrgid(owner.pw_gid).gr_name}"
        )
        places = {"home": home, "port": self.port, "tls_port": self.tls_port, "mechanism": mechanism}
        (home / "dovecot.conf").write_text(
            _CONFIGURATION.format(
                **places, uid=owner.pw_uid, gid=owner.pw_gid, unprivileged="" if is_root else unprivileged
            )
        )


class Folder:
    def __init__(self, server, user):
        self.server, self.user = server, user
        self.url = f"imaps://{user.replace('@', '%40')}@127.0.0.1:{server.tls_port}"

    @property
    def settings(self):
        return {"IMAP_URL": self.url, "IMAP_PASSWORD": PASSWORD, "IMAP_AUTHSERV_ID": "mx.ovens.example"}

    def deliver(self, mail, folder="INBOX"):
        with self.session() as imap:
            assert imap.append(folder, None, None, bytes(mail))[0] == "OK"

    def files(self):
        maildir = self.server.home / "mail" / self.user.partition("@")[0] / "Maildir"
        return [*maildir.glob("new/*"), *maildir.glob("cur/*")]

    @contextmanager
    def session(self):
        trusting = ssl.create_default_context(cafile=self.server.ca_file)
        with imaplib.IMAP4_SSL("127.0.0.1", self.server.tls_port, ssl_context=trusting, timeout=20) as imap:
            if self.server.oauth:
                imap.authenticate("XOAUTH2", lambda _: f"user={self.user}\1auth=Bearer {TOKEN}\1\1".encode())
            else:
                imap.authenticate("PLAIN", lambda _: f"\0{self.user}\0{PASSWORD}".encode())
            yield imap


def _free_ports():
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        return one.getsockname()[1], other.getsockname()[1]
