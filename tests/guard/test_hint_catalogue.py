"""The bundled hints, and the script that checks their flags."""

import yaml

from kcpgit.manifests.catalogue import load_catalogue
from scripts import check_hints


def test_each_hint_is_short_and_is_the_one_given_for_its_command():
    hints, catalogue = check_hints.bundled_hints(), load_catalogue(None)
    assert catalogue.problems == []
    assert len({hint.name for hint in hints}) == len(hints) >= 300
    for hint in hints:
        assert len(hint.hint) < 200
        assert check_hints.flags_in(hint.hint), hint.name
        for phrase in hint.phrases:
            assert catalogue.match_phrase(phrase).hinting.hint == hint.hint, phrase


def test_the_record_names_only_hints_that_exist():
    checked = yaml.safe_load((check_hints.MANIFESTS / "checked.yaml").read_text(encoding="utf-8"))
    assert checked
    assert set(checked) <= {hint.name for hint in check_hints.bundled_hints()}


def test_a_flag_that_the_real_tool_lacks_is_found(tmp_path):
    [hint] = [hint for hint in check_hints.bundled_hints() if hint.name == "pytest"]
    assert check_hints.missing_flags(hint, str(tmp_path)) == []
    invented = hint._replace(hint="--last-fail repeats, -Z is quiet and -x stops.")
    assert check_hints.missing_flags(invented, str(tmp_path)) == ["--last-fail", "-Z"]
