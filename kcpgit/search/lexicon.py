"""Word lists, without accents: words too common to search for, and forms that no stemmer joins to their base."""

from whoosh.lang.stopwords import stoplists

_WITHOUT_ACCENTS = str.maketrans("áéíóú", "aeiou")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.translate(_WITHOUT_ACCENTS).split())


# Whoosh's lists lack the verbs that questions are asked with, and most pieces of contractions.
ENGLISH: frozenset[str] = stoplists["en"] | _words("""
    also cannot could might must please shall us whose would
    aren couldn d didn doesn hadn hasn haven isn ll m re shouldn ve wasn weren wouldn
""")
SPANISH = _words(" ".join(stoplists["es"] - {"estado", "estados"})) | _words("""
    aqui asi cada cuales cuanta cuantas cuanto cuantos debe debemos deben debo hace hacemos hacen hacer hago
    podemos puede pueden puedo segun ser sido solo toda todas
""")

ENGLISH_BASES = {
    form: forms.split("/")[0]
    for forms in _words("""
        break/broke/broken build/built catch/caught child/children choose/chose/chosen freeze/froze/frozen hang/hung
        hide/hid/hidden index/indices keep/kept lose/lost override/overrode/overridden overwrite/overwrote/overwritten
        rebuild/rebuilt rewrite/rewrote/rewritten run/ran send/sent show/shown throw/threw/thrown write/wrote/written
    """)
    for form in forms.split("/")
}

EVERYDAY = _words("""
    able actually add ago ahead already always another answer anything argument around array ask away back bad best
    better big bit branch bug call case change check class clean clear code comment commit continue convert correct
    count create current data day describe diff different directory done edit else empty end error even every
    everything example explain fail feature file find fine finish first fix folder follow format function generate get
    give go good great happen hello help hey hi idea implement import improve instead issue keep know last later less
    let library like line list little long look loop lot make many may maybe mean message method minute module move
    much name need never new next nice nothing number object ok okay old one open option output parameter part per
    place point possible problem program project pull push put question quick read really refactor remove rename
    request result return right run say script second see seem set shell short show simple since small something
    sometimes sort split start statement step still stop string summarise summarize support sure take tell test text
    thank thing think three time today try two type undo unit update use used user value variable version want way
    week well without word work write wrong yes
    adelante ahora anade anadir archivo arregla bien cambia cambio codigo comentario corrige crea dame dia ejecuta
    error escribe explica explicame falla favor fichero funcion gracias haz hola linea lista mejor necesito nombre
    nueva nuevo pasa problema prueba quiero revisa tiempo usa usamos usar vale variable vez
""")
"""What people say to a coding agent whatever the subject. Such a word is searched for, but is weak evidence."""
