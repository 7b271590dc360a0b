"""Which prompts are worth logging: those about bugs, decisions or architecture, in English or Spanish."""

import re

from kcpgit.history.wording import folded

_MACHINE = re.compile(
    r"\s*<(?:task-notification|command-(?:name|message|args)|local-command-|system-reminder|hook_result|bash-std"
    r"|environment_context|subagent_notification|turn_aborted|user_instructions|session_context)"
)
_INJECTED = re.compile(r"<(hook_context|system-reminder)>.*?(?:</\1>|\Z)", re.DOTALL)
_CHARS_READ = 4000

# Patterns are tried on lower-case text without accents, in this order.
_TOPICS = {
    "decision": r"""
        decid\w+ | decisions? | decisiones | cho(?:se|sen|ose|osing) | agreed | trade-?offs? | instead\ of
        | rather\ than | (?:go|going|went|stick)\ with | opt(?:ed)?\ for | settled?\ on | from\ now\ on | conventions?
        | (?:we|let'?s|we'll)\ (?:will\ |should\ )?(?:use|adopt|switch|move\ to|drop) | should\ we
        | (?:always|never)\ use | switch(?:ed|ing)?\ (?:to|from)
        | eleg\w+ | elij\w+ | eleccion | escog\w+ | acord(?:amos|ado) | optamos | en\ (?:vez|lugar)\ de
        | vamos\ a\ usar | usemos | usaremos | a\ partir\ de\ ahora | de\ ahora\ en\ adelante | convencion(?:es)?
    """,
    "bug": r"""
        bug(?:s|gy|fix)? | \w*errors? | \w*exceptions? | fix(?:es|ed|ing)? | hotfix | fail(?:s|ed|ing|ures?)?
        | crash\w* | broken? | breaks | regressions? | debug\w* | traceback | stack\ ?trace | segfault | panic\w*
        | flaky | leak(?:s|ing)? | deadlocks? | race\ condition | hangs | times\ out | throws | wrong | problems?
        | root\ cause | (?:not|n't|nt|stopped)\ work(?:s|ing)? | \w+n'?t\ (?:work\w*|start|compile|build|load)
        | errores | fall(?:a|an|o|os|as|ando) | arregl\w+ | corrig\w+ | correg\w+ | solucion\w* | rot[oa]s? | rompe\w*
        | rompio | no\ (?:funciona|compila|arranca|carga)\w* | dejo\ de\ funcionar | excepcion(?:es)? | depur\w+
        | problemas? | se\ (?:cae|cuelga)
    """,
    "architecture": r"""
        architect\w+ | (?:re)?design\w* | refactor\w* | (?:re)?structur(?:e|ing) | micro-?services? | monolith\w*
        | schemas? | data\ model | (?:de)?coupl(?:e|ed|ing) | scalab\w+ | migrat(?:e|ing|ion) | layers? | patterns?
        | arquitect\w+ | (?:re)?disen\w+ | (?:re)?estructur\w+ | microservicios? | monolito | esquemas? | capas?
        | modelo\ de\ datos | (?:des)?acopl\w+ | escalab\w+ | migra(?:r|cion|mos) | patron(?:es)?
    """,
}


def typed(text: str) -> str:
    """What a person wrote, out of a message that a host sent in their name."""
    text = _INJECTED.sub("", text).strip()
    return "" if _MACHINE.match(text) else text


def topic(text: str) -> str:
    """`decision`, `bug` or `architecture`; "" for a prompt that is about none of them."""
    plain = folded(typed(text)[:_CHARS_READ])
    for name, words in _TOPICS.items():
        if re.search(rf"\b(?:{words})\b", plain, re.VERBOSE):
            return name
    return ""
