"""Word lists, without accents: words too common to search for, and forms that no stemmer joins to their base."""

from whoosh.lang.stopwords import stoplists

WITHOUT_ACCENTS = str.maketrans("áéíóú", "aeiou")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.translate(WITHOUT_ACCENTS).split())


# Whoosh's lists lack the verbs that questions are asked with, and most pieces of contractions.
ENGLISH: frozenset[str] = stoplists["en"] | _words("""
    also cannot could might must please shall us whose would
    aren couldn d didn doesn hadn hasn haven isn ll m re shouldn ve wasn weren wouldn
""")
SPANISH = _words(" ".join(stoplists["es"] - {"estado", "estados"})) | _words("""
    aqui asi cada cuales cuanta cuantas cuanto cuantos debe debemos deben debo hace hacemos hacen hacer hago
    podemos puede pueden puedo segun ser sido solo toda todas
""")
STOP_WORDS = ENGLISH | SPANISH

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
    able actually add ago ahead already alright always another answer anything apply approve argument around array ask
    away awesome back bad best better big bit branch bug call carry case change check class clean cleanup clear code
    comment commit continue convert cool correct count create current data day debug describe diff different directory
    done double edit else empty end error even every everything example explain fail feature file find fine finish
    first fix folder follow format function gave generate get give go gone good got great happen hello help hey hi
    idea implement import improve instead issue keep know last later less let lgtm library like line list little long
    look loop lot made make many may maybe mean message method minute module move much name need never new next nice
    nope nothing number object ok okay old one open option output parameter part per perfect place plan point possible
    problem proceed program project proper pull push put question quick read ready really redo refactor remove rename
    request rerun result resume retry return review right run say script second see seem set shell short show simple
    since small something sometimes sorry sort sound split start statement step still stop string summarise summarize
    support sure take tell test text thank thing think three thx time today took try two type understand undo unit
    update use user value variable verify version wait want way week well went without word work write wrong yeah yep
    yes yup
    adelante ahora anade anadir archivo arregla bien bueno cambia cambio claro codigo comentario continua corrige crea
    dale dame dia ejecuta error escribe explica explicame falla favor fichero funcion genial gracias haz hola intenta
    linea lista listo mejor necesito nombre nueva nuevo pasa perfecto problema prueba quiero revisa sigue tiempo usa
    usamos usar vale variable vez
""")
"""What people say to a coding agent whatever the subject. Such a word is searched for, but brings up no memory."""
