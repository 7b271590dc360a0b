"""Recognising that the user has corrected the agent or stated a decision, in English or Spanish.

A false alarm costs more than a miss. So only the user's own short words count, and only where a sentence opens with
the rule: "Never use X" does, and "It should never return None" does not.
"""

import re

from kcpgit.history import prompts
from kcpgit.history.wording import folded, without_fenced_code, word_set

_LONGEST_PROMPT = 1200
_MOST_LINES = 8
_LONGEST_SENTENCE = 300
_FEWEST_WORDS = 3

# "No." and "That's wrong." belong to the sentence that follows.
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!^[Nn]o[.!])(?<!'s wrong[.!])(?<!not right[.!])\s+|\n")
_QUOTED = re.compile(r"\"[^\"]{25,}\"|“[^”]{25,}”|«[^»]{25,}»")
_INTRODUCES_A_PASTE = re.compile(
    r"\b(?:says?|said|wrote|this|these|following|below|output|log|error|dice|dijo|esto|este|esta|siguiente)\b[^:]{0,40}:"
)
_BUG_REPORT = re.compile(
    r"^#+ |traceback|\n\s+at \S+\(|steps to reproduce|(?:expected|actual) (?:behaviou?r|results?|output)"
    r"|pasos para reproducir|(?:comportamiento|resultado) esperado",
    re.MULTILINE,
)

# Every pattern below needs one of these words. Most prompts have none, and are spared the time to compile them.
_CUES = word_set("""
    never always ever use using prefer decided agreed chose chosen settled standardized standardised standardize
    standardise with stick sticking no nope wrong incorrect not remember mind forget told convention policy decision
    rule now forward future nunca jamas siempre usa usamos usar preferimos decidido acordado elegido decidimos acordamos
    elegimos quedamos optamos mal recuerda recorda acuerdate cuenta dije dicho convencion norma ahora
    stop switching moving usemos prefiero
""")

# All of these are tried on one `folded` sentence.
_LEAD_IN = r"""(?:(?:
    no | nope | wait | stop | ok(?:ay)? | please | actually | also | and | but | so | btw | again | note | important
    | just | thanks | good | great | here | by\ the\ way | one\ more\ thing
    | in\ (?:this|our)\ (?:repo\w*|project|codebase|team)
    | oye | ojo | vale | por\ favor | ademas | y | pero | espera | por\ cierto | aqui | aca | gracias | bien
    | en\ (?:este|nuestro)\ (?:repo\w*|proyecto|equipo)
)[\s,:;!—–-]+)*"""
_VERBS = """
    use | run | add | put | write | call | commit | push | edit | touch | modify | change | import | install | create
    | keep | prefer | check | ask | pass | store | log | mock | hard-?code | delete | merge | rebase | deploy | make
    | name | wrap | include | update | test | pin | sign | squash | bump | rely | go | do | validate | format | expose
    | set | leave | start | follow | document | escape | quote | catch | amend | skip | force | return | send | disable
    | prefix | suffix | ignore | read | open | print | throw | raise | assume | trust | define | place | build | lint
"""
# After "siempre", an order has the form of a description ("siempre falla"), so only these verbs count.
_VERBOS = r"""
    us[ae]s? | utili[zc][ae]s? | ejecut[ae]s? | corr[ae]s? | pon(?:gas)? | ha(?:z|gas) | escrib[ae]s? | anad[ae]s?
    | toques | edites | modifiques | cambies | subas | borres | instales | llames | guardes | importes | incluyas
    | crees | dejes | pases | manten | revisa | valida | \w+[aei]mos | hay\ que
"""
_STATES_A_RULE = rf"""
    (?:you\ (?:should|must)\ |we\ (?:should\ |must\ )?)?(?:never|always)(?:,?\ ever)?\ (?:{_VERBS})\b
    | (?:don't|do\ not)\ ever\b | (?:don't|do\ not|we\ don't|we\ do\ not|we\ no\ longer)\ use\b
    | stop\ (?:using|adding|putting|writing|creating|committing|editing|mocking)\b
    | (?:nunca|jamas|siempre)(?:\ mas)?\ (?:se\ )?(?:{_VERBOS})\b | (?:usa|utiliza|ejecuta|usamos)\ siempre\b
    | (?:ya\ )?no\ (?:uses|utilices|usamos|se\ usa|vuelvas\ a)\b | deja\ de\ usar\b
    | (?:we\ (?:use|prefer)|usamos|preferimos)\b
      .*(?:,\ not?|\ (?:and\ not|never|instead\ of|rather\ than|over|y\ no|en\ (?:vez|lugar)\ de))\b
    | (?:let's\ use|vamos\ a\ usar|usemos|i\ prefer|prefiero)\b
      .*\ (?:instead\ of|rather\ than|over|en\ (?:vez|lugar)\ de)\b
    | we(?:'re|\ are)\ (?:switching|moving)\ to\b | no\ (?:{_VERBOS})\b.*\b(?:nunca|jamas)\b
    | (?:you\ (?:should|must)\ )?(?:use|usa)\ [^,]{{1,40}},\ (?:not|never|no|nunca)\b
    | we(?:'ve|\ have)?\ (?:decided|agreed|chose|chosen|settled\ on|standardi[sz]ed)\b | i(?:'ve|\ have)\ decided\b
    | (?:we're|we\ are|we'll|let's)\ (?:go(?:ing)?\ with|stick(?:ing)?\ (?:with|to)|standardi[sz]\w+\ on)\b
    | (?:(?:hemos|he)\ (?:decidido|acordado|elegido)|decidimos|acordamos|elegimos|nos\ quedamos\ con|optamos\ por)\b
"""
_CORRECTS = r"""
    (?:(?:no|nope|wrong|incorrect|that's\ (?:wrong|not\ right|not\ how)[^.,:;]*|asi\ no|eso\ esta\ mal|mal)
    [,.:;!\ —–-]+){1,2}
    (?:(?:here|aqui|in\ this\ \w+|en\ este\ \w+),?\ )?(?:(?:we|you\ should|you\ must)\ )?
    (?:use|usa|usamos|se\ usa|hay\ que\ usar|(?:don't|do\ not)\ (?:mock|put|call|add|import|write|store|hard-?code)
    |.*\b(?:instead|go(?:es)?\ in|belongs?\ in|lives?\ in|en\ (?:vez|lugar)\ de|van?\ en))\b
"""
_ASKS_TO_REMEMBER = r"""
    (?:remember|keep\ in\ mind|bear\ in\ mind|don't\ forget|recuerda|recorda|acuerdate|ten\ en\ cuenta|no\ olvides)
    (?:\ (?:that|this|que|de\ que|esto)\b|[:,]|\ (?:to\ )?(?:always|never|we|siempre|nunca)\b
    |\ to\ .*\b(?:before|after|whenever|every)\b)
    | (?:i(?:'ve|\ have)?\ (?:already\ )?told\ you|(?:ya\ )?te\ (?:dije|he\ dicho))\b
    | (?:(?:our|the\ team's|la|nuestra)\ )?(?:convention|policy|decision|convencion|norma)(?:\ here)?(?::|\ is\b|\ es\b)
    | our\ rule\ is\b
    | (?:.*\b)?(?:from\ now\ on|going\ forward|for\ future\ reference|a\ partir\ de\ ahora|de\ ahora\ en\ adelante)\b
"""
_FOR_THIS_TASK_ONLY = r"""
    \b(?:yet|for\ now|this\ time|today|right\ now|for\ this\ (?:one|task|pr|run)|option\ \w|the\ (?:first|second)\ one
    |todavia|aun|por\ ahora|de\ momento|esta\ vez|hoy|la\ opcion)\b
"""
_REPORTS_A_FAULT = (
    r"\b(?:and|but|y|pero)\b.*\b(?:crash\w*|fail\w*|breaks|broke\w*|errors?|throws|hangs|falla\w*|rompe)\b"
)


def lasting_statement(prompt: str) -> str:
    """The sentence in which the user says something that should outlast this task; "" if there is none."""
    for sentence in _own_sentences(prompts.typed(prompt)):
        plain = folded(sentence)
        if _CUES.isdisjoint(re.findall(r"\w+", plain)):
            continue
        if plain.endswith("?") or len(plain.split()) < _FEWEST_WORDS or _holds(_FOR_THIS_TASK_ONLY, plain):
            continue
        if _opens_with(_ASKS_TO_REMEMBER, plain):
            return sentence
        is_rule = _opens_with(_STATES_A_RULE, plain) or re.match(_CORRECTS, plain, re.VERBOSE)
        if is_rule and not _holds(_REPORTS_A_FAULT, plain):
            return sentence
    return ""


def _own_sentences(prompt: str) -> list[str]:
    """Without code, quotations and whatever follows "it says:". A long text is a report or a paste as a whole."""
    text = _QUOTED.sub("…", without_fenced_code(prompt[: 20 * _LONGEST_PROMPT]))
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith((">", "  ", "\t"))]
    if len(lines) > _MOST_LINES or sum(map(len, lines)) > _LONGEST_PROMPT or _BUG_REPORT.search(folded(text)):
        return []
    sentences = []
    for sentence in _SENTENCE_END.split("\n".join(lines)):
        sentence = sentence.strip(" -*¡")
        if len(sentence) <= _LONGEST_SENTENCE:
            sentences.append(sentence)
        if _INTRODUCES_A_PASTE.search(folded(sentence)):
            break
    return sentences


def _opens_with(pattern: str, sentence: str) -> bool:
    return bool(re.match(rf"{_LEAD_IN}(?:{pattern})", sentence, re.VERBOSE))


def _holds(pattern: str, sentence: str) -> bool:
    return bool(re.search(pattern, sentence, re.VERBOSE))
