import pytest

from condortui.model.logs.kinds import Kind, Trait


@pytest.mark.parametrize(
    ("trait", "needs"),
    [
        (Trait.RUN_FAULT, Trait.HOST_FAULT),
        (Trait.DAEMON_UP, Trait.OWN_LIFE | Trait.CHILD_LIFE),
        (Trait.REACHED_STARTD, Trait.NAMES_STARTD),
    ],
)
def test_a_trait_that_refines_another_comes_with_it(trait, needs):
    kinds = Kind.having(trait)
    assert kinds
    assert [kind for kind in kinds if not kind.traits & needs] == []
