"""Taking greetings, sign-offs, offers and boasts out of an agent's sentences, in English and Spanish."""

import re

from kcpgit.history.digests.sentences import prose_of
from kcpgit.search import analysis, lexicon

# Patterns for `prose_of` a sentence, which is dropped if one is found in it.
_SMALL_TALK = re.compile(
    r"""
    \?$ | ^¿
    | \b(?:let\ me|let's|i'll|i\ will|i\ can|feel\ free|happy\ to|glad|if\ you(?:'d)?\ (?:want|like|need|prefer))\b
    | \b(?:would\ you|you're\ (?:\w+\ )?(?:welcome|right)|my\ pleasure|anything\ else|good\ luck
      |have\ a\ (?:good|great|nice))\b
    | \b(?:sorry|apolog\w+|thanks\ for|thank\ you|hope\ (?:this|that)
      |here(?:'s|\ is|\ are)\ (?:a|the|what)\ ?(?:\w+\ )?summary)\b
    | \b(?:avisame|dime|dejame|hazmelo|no\ dudes|si\ (?:quieres|necesitas|prefieres|lo\ deseas)|voy\ a|algo\ mas)\b
    | \b(?:de\ nada|un\ placer|con\ gusto|gracias\ por|tienes\ (?:toda\ la\ )?razon|disculpa|perdon|lo\ siento)\b
    | \b(?:espero\ que|aqui\ (?:tienes|va|esta)|que\ tengas|quedo\ atent)
    # That it works, which the digest knows for itself.
    | ^(?:\S+\ ){0,6}(?:tests?|suite|checks?|pruebas?)\ (?:\S+\ ){0,4}(?:pass\w*|green|pasa\w*|en\ verde)\b
      (?!\ (?:the|an?|el|la|code)\b)
    | ^(?:all|everything(?:\ is|'s)?|todo(?:\ en)?)\ (?:green|passing|verde)(?:\ \w+)?\W*$
    | ^(?:ya\ |ahora\ )?pasan\b | ^(?:i(?:'ve|\ have)?\ )?(?:also\ )?(?:verified|tested|ran|confirmed|reproduced)\b
    | ^(?:the|this)\ (?:fix|change|solution|implementation)\ (?:is|was|has\ been)
      \ (?:minimal|complete|simple|\w+\ (?:tested|verified))
    | \b(?:production-ready|(?:fully|thoroughly)\ tested|works\ (?:perfectly|flawlessly|like\ a\ charm))\b
    # Housekeeping.
    | ^commit\ (?:creado|hecho|realizado|created)\b
    | ^added\ (?:\w+\ ){0,2}imports?\b
    | ^(?:i(?:'ve|\ have)?\ |he\ )?(?:committed|pushed|hecho\ (?:el\ )?commit)\b
    | ^(?:\S+\ ){1,3}(?:has|have)\ been\ (?:\w+\ ){0,2}(?:saved|committed|pushed|cleaned\ up)\b
    | ^(?:i\ (?:haven't|have\ not|didn't|did\ not)|nothing\ (?:is|was|has\ been))\ (?:\w+\ )?(?:commit|push)\w*\b
    | ^(?:\w+\ ){0,2}(?:changes?|edits?|work)\ (?:is|are|remains?)\ (?:\w+\ )?(?:uncommitted|unstaged|committed)\b
    | ^i\ (?:couldn't|could\ not|wasn't\ able\ to|was\ unable\ to|didn't|did\ not|haven't)\ (?:run|test|verif)\w*\b
    | ^no\ (?:he\ (?:hecho\ (?:el\ |ningun\ )?commit|podido\ (?:ejecutar|probar))|pude\ (?:ejecutar|probar))\b
    # It only announces what follows.
    | ^there\ (?:are|were)\ (?:\w+\ ){1,2}(?:parts|things|problems|issues|causes)(?:\ (?:to\ \w+|here))?\W*$
    | ^(?:i(?:'ve|\ have)?\ addressed\ )?(?:(?:both|all|the|your|of|two|three|review)\ )+(?:comments|feedback|points)
      (?:\ (?:is|are|was|were|has\ been|have\ been)(?:\ now)?\ (?:addressed|resolved))?\W*$
    """,
    re.VERBOSE,
)
_INTERJECTION = re.compile(
    r"""^¡?(?:
        perfect[oa]? | great | excellent | excelente | done | all\ (?:done|set|fixed) | ok(?:ay)? | sure(?:\ thing)?
        | got\ it | (?:good|great|nice)\ (?:catch|news|point|question) | of\ course | understood | (?:i\ )?found\ it
        | awesome | no\ (?:worries|problem) | yes | hi | hello | you're\ (?:\w+\ )?right | sorry(?:\ about\ that)?
        | thanks?(?:\ you)? | buen[oa]s\ \w+ | hola | listo | hecho | claro | vale | genial | entendido | s[ií]
        | ya\ est[aá] | tienes\ raz[oó]n | gracias
    )(?:\ *[!.,:]+|\ +[—–-])\ *""",
    re.IGNORECASE | re.VERBOSE,
)
_BOAST = re.compile(r" ?\b(?:successfully|comprehensive|con éxito|exitosamente)\b", re.IGNORECASE)
_AND_IT_PASSES = re.compile(
    r"(?:[,;]|,? and|,? y|,? so| [—–-]) (?:now |ahora |ya )?(?:all |the |todos |todas |los |las |el |la )*(?:\d+ )?"
    r"(?:tests?|suite|pruebas?) (?:now |ya |are |is )?(?:pass\w*|green|pasan?)\b.*",
    re.IGNORECASE,
)
_TICKET = re.compile(r"[\w/-]*[#-]\d{3,}\b")

# A sentence of these words alone, and stop words, says nothing about any one piece of work.
_EMPTY_WORDS = frozenset(
    analysis.words(
        """
        fix fixed fixes fixing bug issue problem error resolved solved implemented applied made make done complete
        completed finished ready set good fine work works working worked correctly properly expected requested asked
        change changes changed update updated edit edited created generated saved provide provided summary summarize
        task tasks patch commit committed pushed test tests tested verified pass passes passing everything now still
        look looks go thing things way file files code line lines one two three following details key found see
        great perfect welcome help thanks day time reported described statement accomplished feature request well
        arreglado arregle corregido corregi solucionado resuelto hecho hice listo terminado aplicado implementado
        cambio cambios problema fallo funciona funcionando correctamente bien ahora resumen tarea pruebas archivo
        gracias queda quedo deberia realizado realizados subido subi
        """
    )
)


def trimmed(sentence: str) -> str:
    """What the sentence says about the work, which may be nothing."""
    while found := _INTERJECTION.match(sentence):
        sentence = sentence[found.end() :]
    sentence = _AND_IT_PASSES.sub(".", _BOAST.sub("", sentence)).strip()
    if _SMALL_TALK.search(prose_of(sentence)) or not subject_words(sentence):
        return ""
    return sentence


def subject_words(text: str) -> set[str]:
    """The stems of the words that say what `text` is about."""
    words = set(analysis.words(_TICKET.sub(" ", text))) - _EMPTY_WORDS - lexicon.STOP_WORDS
    return {analysis.term(word, spanish=False) for word in words if len(word) > 1 and not word.isdecimal()}
