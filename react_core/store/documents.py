"""Small named records of any kind."""

from collections.abc import Callable
from typing import Generic, TypeVar

from sqlalchemy import Connection, bindparam, delete, select

from react_core.common.storable import as_json, plain
from react_core.store.database import Database, from_json, upsert
from react_core.store.schema import documents
from react_core.trace import Record, now

R = TypeVar("R", bound=Record)
# Built once: every request reads some document, and building a statement costs more than running it.
_OF_KIND = documents.c.kind == bindparam("of")
_NAMED = _OF_KIND & (documents.c.name == bindparam("named"))
_GET, _REMOVE = select(documents.c.body).where(_NAMED), delete(documents).where(_NAMED)
_HOLD = {False: _GET.with_for_update(), True: _GET.with_for_update(read=True)}
_ALL = select(documents.c.name, documents.c.body).where(_OF_KIND).order_by(documents.c.created_at)


class DocumentCollection(Generic[R]):
    """The documents of one kind. Its records may gain fields with defaults, but never lose or rename one."""

    def __init__(self, kind: str, record: type[R]) -> None:
        self.kind = kind
        self._record = record

    def _named(self, name: str) -> dict[str, str]:
        return {"of": self.kind, "named": plain(name)}

    def get(self, db: Database, name: str) -> R | None:
        body = db.value(_GET, self._named(name))
        return None if body is None else from_json(self._record, body)

    def get_within(self, connection: Connection, name: str, *, shared: bool = False) -> R | None:
        """Nobody else can change it until the transaction ends. `shared` is for one that will not change it either."""
        body = connection.execute(_HOLD[shared], self._named(name)).scalar()
        return None if body is None else from_json(self._record, body)

    def all_within(self, connection: Connection) -> dict[str, R]:
        return {row.name: from_json(self._record, row.body) for row in connection.execute(_ALL, {"of": self.kind})}

    def update(self, db: Database, name: str, change: Callable[[R], R]) -> R | None:
        """With no other change lost meanwhile. None if it is gone."""
        with db.write() as connection:
            if (record := self.get_within(connection, name)) is not None:
                self.put_within(connection, name, record := change(record), "", replace=True)
        return record

    def all(self, db: Database, prefix: str = "") -> dict[str, R]:
        """Oldest first."""
        statement = _ALL.where(documents.c.name.startswith(plain(prefix), autoescape=True)) if prefix else _ALL
        return {row.name: from_json(self._record, row.body) for row in db.rows(statement, {"of": self.kind})}

    def put(self, db: Database, name: str, record: R, by: str, *, replace: bool = True) -> bool:
        """False when the name is taken and `replace` is off."""
        with db.write() as connection:
            return self.put_within(connection, name, record, by, replace=replace)

    def put_within(self, connection: Connection, name: str, record: R, by: str, *, replace: bool) -> bool:
        """As `put`, in a transaction that writes more."""
        row = {"kind": self.kind, "name": plain(name), "created_by": plain(by), "created_at": now()}
        statement = upsert(connection, documents)
        if replace:
            statement = statement.on_conflict_do_update(
                index_elements=["kind", "name"], set_={"body": statement.excluded.body}
            )
        else:
            statement = statement.on_conflict_do_nothing()
        return (
            connection.execute(statement.returning(documents.c.name), row | {"body": as_json(record)}).first()
            is not None
        )

    def remove(self, db: Database, name: str) -> None:
        with db.write() as connection:
            self.remove_within(connection, name)

    def remove_within(self, connection: Connection, name: str) -> None:
        connection.execute(_REMOVE, self._named(name))
