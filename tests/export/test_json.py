import json

import jsonschema
import pytest

from tests.export.reading import ROOT
from tests.helpers import POOLS, snapshot

SCHEMA = json.loads((ROOT / "docs/snapshot.schema.json").read_text())
VALIDATOR = jsonschema.validators.validator_for(SCHEMA)(SCHEMA)


def test_the_schema_is_one():
    VALIDATOR.check_schema(SCHEMA)


@pytest.mark.parametrize("pool", POOLS)
def test_json_fits_its_schema(told_of, pool):
    VALIDATOR.validate(told_of(pool))


def test_json_fits_its_schema_with_hostile_text_a_failed_source_and_one_job(hostile):
    VALIDATOR.validate(snapshot(hostile, hostile / "missing"))
    VALIDATOR.validate(snapshot(hostile, "--job", "1.0"))
