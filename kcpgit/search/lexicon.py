"""Word lists, without accents: words too common to search for, and forms that no stemmer joins to their base."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ENGLISH = _words("""
    a about above after again against all also am an and any are aren as at be because been before being below
    between both but by can cannot could couldn d did didn do does doesn doing don down during each few for from
    further had hadn has hasn have haven having he her here hers herself him himself his how i if in into is isn it
    its itself just ll m me might more most must my myself no nor not now of off on once only or other our ours
    ourselves out over own please re s same shall she should shouldn so some such t than that the their theirs them
    themselves then there these they this those through to too under until up us ve very was wasn we were weren what
    when where which while who whom whose why will with would wouldn you your yours yourself yourselves
""")

SPANISH = _words("""
    a al algo alguna algunas alguno algunos ante antes aqui asi cada como con contra cual cuales cuando cuanta
    cuantas cuanto cuantos de debe debemos deben debo del desde donde durante e el ella ellas ellos en entre era
    eran es esa esas ese eso esos esta estaba estamos estan estar estas este esto estos estoy fue fueron ha habia
    hace hacemos hacen hacer hago han hasta hay he hemos la las le les lo los mas me mi mis mucho muy ni no nos
    nosotros nuestra nuestras nuestro nuestros o otra otras otro otros para pero podemos por porque puede pueden
    puedo que quien quienes se sea segun ser si sido sin sobre solo son soy su sus tambien te tenemos tengo tiene
    tienen toda todas todo todos tras tu tus un una unas uno unos y ya yo
""")

# Forms that are also another word (saw, left, found, bit, won, led) stay as they are.
ENGLISH_BASES = {
    form: forms.split("/")[0]
    for forms in _words("""
        become/became begin/began/begun break/broke/broken bring/brought build/built buy/bought catch/caught
        child/children choose/chose/chosen come/came draw/drew/drawn drive/drove/driven eat/ate/eaten
        fall/fell/fallen feel/felt fly/flew/flown forget/forgot/forgotten freeze/froze/frozen get/got/gotten
        give/gave/given go/went/gone/goes grow/grew/grown hang/hung hear/heard hide/hid/hidden hold/held
        index/indices keep/kept know/knew/known lose/lost make/made mean/meant meet/met
        override/overrode/overridden overwrite/overwrote/overwritten pay/paid rebuild/rebuilt
        rewrite/rewrote/rewritten run/ran say/said see/seen sell/sold send/sent show/shown sleep/slept
        speak/spoke/spoken spend/spent steal/stole/stolen take/took/taken teach/taught tell/told think/thought
        throw/threw/thrown understand/understood write/wrote/written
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
