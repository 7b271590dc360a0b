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
