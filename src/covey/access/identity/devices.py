"""Paired devices, each with a credential and rights of its own. Only hashes of credentials are kept."""

import asyncio
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from pydantic import BaseModel

from covey.access.identity.device_rights import Right, with_included
from covey.base.errors import AlreadyExistsError, LimitError, NotFoundError
from covey.base.hints import advised, use
from covey.base.signals import Signal
from covey.store.credentials import digest, new_token
from covey.store.database import Database
from covey.store.settings_file import SettingsFile
from covey.workspace.names import answers_to, checked_name, numbered

MAX_DEVICES = 50


class DeviceView(BaseModel):
    """A paired device, or an unused link that pairs one."""

    device: int
    name: str
    rights: list[Right]
    expires: float | None
    """When its link runs out. None once it is paired."""
    connected: bool
    seen: float | None
    """When it last opened or closed a page."""


@dataclass(eq=False)
class Device:
    """A device as it is stored. Until it is paired, `hash` is of its link's code and `expires` is set."""

    id: int
    name: str
    rights: list[Right]
    hash: bytes
    expires: float | None
    seen: float | None = None
    pages: int = 0

    def view(self) -> DeviceView:
        return DeviceView(device=self.id, connected=self.pages > 0, **vars(self))


class Devices:
    """The stored devices: pairing them, finding one by its token, and changing its rights."""

    def __init__(self, database: Database, settings: SettingsFile) -> None:
        self.changed: Signal[()] = Signal()
        self.paired: Signal[Device] = Signal()
        self.access_changed: Signal[Device] = Signal()
        """Emitted when what a device may do has changed, so that whatever it has open must end."""
        self._database = database
        self._settings = settings
        self._url = settings.current.public_url
        self._all = [Device(**row) for row in database.load("devices", rights=str.split)]
        for device in self._all:
            self._expire_later(device)
        settings.changed.connect(self._follow_address)

    def __iter__(self) -> Iterator[Device]:
        return iter(self._all.copy())

    @property
    def url(self) -> str | None:
        """The address at which devices reach Covey. Without it, none does."""
        return self._settings.current.public_url

    def find(self, address: str) -> Device:
        if device := next((one for one in self._all if answers_to(address, one.id, one.name)), None):
            return device
        raise NotFoundError(advised(f"There is no device {address[:64]!r}", use("covey devices"), " lists them"))

    def by_token(self, token: str) -> Device | None:
        device = self._holder(token)
        return device if device and device.expires is None else None

    def invite(self, name: str | None, rights: Iterable[Right]) -> tuple[Device, str]:
        """Return a device that waits to be paired, and its link's code. It replaces an unused link of that name."""
        paired = {one.name.casefold() for one in self._all if one.expires is None}
        name = next(one for one in numbered("phone") if one not in paired) if name is None else checked_name(name)
        for unused in self:
            if unused.expires is not None and unused.name.casefold() == name.casefold():
                self.revoke(unused)
        self._check_free(name)
        if len(self._all) >= MAX_DEVICES:
            raise LimitError(f"There are {MAX_DEVICES} devices, which is the limit; revoke one first.")
        code = new_token()
        expires = time.time() + self._settings.current.limits.pairing_seconds
        device = Device(0, name, with_included(rights), digest(code), expires)
        self._all.append(device)
        self._save(device)
        self._expire_later(device)
        return device, code

    def redeem(self, code: str) -> str | None:
        """Trade a link's code, once, for the device's token."""
        device = self._holder(code)
        if device is None or device.expires is None or device.expires <= time.time():
            return None
        token = new_token()
        device.hash = digest(token)
        device.expires = None
        device.seen = time.time()
        self._save(device)
        self.paired.emit(device)
        return token

    def rename(self, device: Device, name: str) -> None:
        name = checked_name(name)
        self._check_free(name, device)
        device.name = name
        self.access_changed.emit(device)
        self._save(device)

    def set_rights(self, device: Device, rights: Iterable[Right]) -> None:
        device.rights = with_included(rights)
        self.access_changed.emit(device)
        self._save(device)

    def revoke(self, device: Device) -> None:
        self._database.execute("DELETE FROM devices WHERE id = ?", device.id)
        self._all.remove(device)
        device.rights = []
        self.access_changed.emit(device)
        self.changed.emit()

    @contextmanager
    def connected(self, device: Device) -> Iterator[None]:
        try:
            self._count_page(device, 1)
            yield
        finally:
            self._count_page(device, -1)

    def _count_page(self, device: Device, more: int) -> None:
        device.pages += more
        device.seen = time.time()
        with self._database.batch():
            self._database.execute("UPDATE devices SET seen = ? WHERE id = ?", device.seen, device.id)
        self.changed.emit()

    def _holder(self, secret: str) -> Device | None:
        hashed = digest(secret)
        return next((one for one in self._all if one.hash == hashed), None) if self.url else None

    def _check_free(self, name: str, but: Device | None = None) -> None:
        if any(one.name.casefold() == name.casefold() and one is not but for one in self._all):
            raise AlreadyExistsError(f"A device is already named {name}; choose another name, or revoke that one.")

    def _save(self, device: Device) -> None:
        columns = {name: getattr(device, name) for name in ("name", "hash", "expires", "seen")}
        device.id = self._database.insert("devices", id=device.id or None, rights=" ".join(device.rights), **columns)
        self.changed.emit()

    def _expire_later(self, device: Device) -> None:
        def expire() -> None:
            if device.expires is not None and device in self._all:
                self.revoke(device)

        if device.expires is not None:
            asyncio.get_running_loop().call_later(max(0, device.expires - time.time()), expire)

    def _follow_address(self) -> None:
        if self._url != self.url:
            self._url = self.url
            for device in self:
                self.access_changed.emit(device)
