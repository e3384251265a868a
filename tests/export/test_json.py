import json

import jsonschema
import pytest

from tests.export.reading import ROOT
from tests.helpers import POOLS, snapshot

SCHEMA = json.loads((ROOT / "docs/snapshot.schema.json").read_text())


@pytest.mark.parametrize("pool", POOLS)
def test_json_fits_its_schema(recorded, pool):
    jsonschema.validate(snapshot(recorded(pool)), SCHEMA)


def test_json_fits_its_schema_with_hostile_text_a_failed_source_and_one_job(hostile):
    jsonschema.validate(snapshot(hostile, hostile / "missing"), SCHEMA)
    jsonschema.validate(snapshot(hostile, "--job", "1.0"), SCHEMA)
