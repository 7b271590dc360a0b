import pytest

from kcpgit.history.statements import lasting_statement


@pytest.mark.parametrize(
    "statement",
    [
        "Never use moment.js in this repo.",
        "No, use pnpm instead of npm.",
        "no! we use httpx here, not requests",
        "Please always run the migrations before the tests.",
        "Remember that staging resets every Monday.",
        "From now on, money is an integer of cents.",
        "We decided to keep sessions in Redis.",
        "Don’t use print for logging.",
        "That's wrong, fixtures go in conftest.py.",
        "I told you not to edit generated files.",
        "That's not right. We use Decimal for money.",
        "No, don't mock the database.",
        "Let's use Postgres instead of MySQL.",
        "No, eso está mal: usa Decimal.",
        "Nunca uses float para el dinero.",
        "No, aquí usamos pnpm, no npm.",
        "Recuerda que la API va por el puerto 8443.",
        "A partir de ahora los commits van en inglés.",
        "Hemos decidido guardar las sesiones en Redis.",
        "Usa siempre uv para instalar.",
    ],
)
def test_a_correction_or_a_decision_is_noticed(statement):
    assert lasting_statement(statement) == statement
    assert lasting_statement(f"Thanks, that works. {statement}") in statement


@pytest.mark.parametrize(
    "prompt",
    [
        "Never mind, carry on.",
        "No, the other file.",
        "The callback is never called and it always returns None.",
        "Always fails on Windows.",
        "It should never use the cache here.",
        "Do you remember that bug from Monday?",
        "Should we always use transactions?",
        "Don't commit yet.",
        "Don't use the cache for now.",
        "Let's go with option 2.",
        "We decided to upgrade Django and now the login crashes.",
        "We use Postgres 15 on Ubuntu.",
        "The linter says:\nNever use eval on user input.",
        "What does this mean?\n```\nNever use eval on user input.\n```",
        "> Never use eval on user input.\nIs that so",
        "Login is broken.\nSteps to reproduce: log in.\nRemember that you need a second account.",
        "Never use the root account.\n" + "Another line of the pasted guide.\n" * 12,
        "<system-reminder>Never use emojis in replies.</system-reminder>",
        "El proceso nunca termina y siempre falla en Windows.",
        "Siempre pasa lo mismo al guardar.",
        "¿Recuerdas que lo cambiamos ayer?",
        "No uses el caché por ahora.",
    ],
)
def test_reports_pastes_questions_and_passing_orders_are_not(prompt):
    assert lasting_statement(prompt) == ""
