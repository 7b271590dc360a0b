# An invented web shop. The facts, the questions and which facts answer each are model-labelled.
facts:
  # Authentication
  jwt-expiry: Access tokens are JWTs signed with RS256 and expire after 15 minutes; the client renews them through /auth/refresh.
  refresh-rotation: Refresh tokens rotate on every use. Reusing an old one revokes the whole token family and signs the user out everywhere.
  argon: Passwords are hashed with argon2id. Old bcrypt hashes are upgraded the next time the user logs in.
  lockout: Five failed login attempts lock an account for ten minutes. The counter lives in Redis under login:fail:<user>.
  oauth-redirect: Google OAuth fails with redirect_uri_mismatch on preview environments, because only production and localhost callbacks are registered.
  samesite: The session cookie must be SameSite=Lax. With Strict, customers returning from the payment provider arrived logged out.
  admin-mfa: Administrators must use TOTP two-factor authentication; recovery codes are stored hashed in mfa_recovery.
  clock-skew: Token validation allows 30 seconds of clock skew, since the workers' clocks drift and gave "token used before issued" errors.
  es-roles: Los permisos se comprueban por rol en el middleware require_role; nunca dentro de las vistas.
  es-reset: El enlace para restablecer la contraseña caduca a los 30 minutos y solo se puede usar una vez.
  es-apikeys: Las claves de API de los socios se guardan cifradas y se rotan cada noventa días con el comando rotate-partner-keys.
  # Database
  pg-port: Postgres in docker-compose listens on port 5433, because 5432 clashes with a locally installed instance.
  concurrent-index: Create indexes on large tables with CREATE INDEX CONCURRENTLY in a migration of their own, or writes to orders block for minutes.
  pgbouncer: PgBouncer runs in transaction pooling mode, so prepared statements and advisory locks do not work through it.
  money: Prices and totals are stored as integer cents in BIGINT columns. Floats gave rounding errors in invoices.
  soft-delete: Customers are soft deleted by setting deleted_at; a nightly job purges the rows after 30 days for GDPR.
  replica-lag: The read replica lags by up to two seconds. Read from the primary right after a write, or the new order seems to be missing.
  deadlock: Checkout deadlocked when two carts locked inventory rows in different orders. Always lock them sorted by SKU.
  alembic-heads: When Alembic reports multiple heads after a merge, run alembic merge heads; never edit a migration that has shipped.
  es-backup: Las copias de seguridad de la base de datos se hacen cada noche a las 03:00 y se conservan catorce días en el bucket shop-backups.
  es-utc: Todas las fechas se guardan en UTC con timestamptz; la zona horaria del cliente se aplica solo al mostrarlas.
  es-n1: El listado de pedidos era lento por consultas N+1; se resolvió cargando las líneas con selectinload.
  # Deployment
  rollback: To roll back a release, run helm rollback shop in the prod namespace. Migrations are not reverted, so keep them backward compatible.
  canary: Releases go to a 5% canary for twenty minutes and are promoted only if the error rate stays below 1%.
  freeze: No production deploys on Fridays after 14:00, nor during the Black Friday week freeze.
  oom: The worker pods were OOMKilled while generating PDF invoices; their memory limit is now 1.5Gi.
  vault: Secrets come from Vault through the External Secrets operator. Never put them in Helm values files.
  arm-image: Docker images built on Apple Silicon crash on the cluster with "exec format error"; build with --platform linux/amd64.
  readiness: The readiness probe calls /healthz/ready, which checks Redis and Postgres. The liveness probe must not touch any dependency.
  tf-lock: If Terraform says the state is locked after a cancelled pipeline, release it with terraform force-unlock and the lock id.
  es-cert: Los certificados TLS los renueva cert-manager; si la renovación falla, revisa el registro DNS del desafío en Cloudflare.
  es-staging: El entorno de staging se despliega automáticamente con cada merge a main; producción requiere una etiqueta de versión.
  es-logs: Los logs de los contenedores se envían a Loki y se consultan desde Grafana; la retención es de siete días.
  # Front end
  state: Server data is cached with TanStack Query; Zustand holds only UI state. Redux was removed and should not come back.
  hydration: Hydration mismatch warnings came from formatting dates during server rendering. Use the ClientTime component.
  safari-vh: On iOS Safari 100vh includes the address bar and hides the checkout button; use 100dvh.
  tokens: Colours and spacing come from the design tokens in theme.css. Hard-coded hex values break dark mode.
  bundle: The JavaScript bundle has a budget of 200 kB gzipped. Load the chart library lazily with a dynamic import.
  forms: Forms use react-hook-form with Zod schemas, which are shared with the API for validation.
  modal-focus: Modal dialogs must trap keyboard focus and close on Escape; the accessibility audit failed on this.
  flaky-e2e: Playwright tests were flaky because of CSS animations. They now run with reducedMotion and no fixed sleeps.
  es-i18n: Las traducciones están en locales/*.json; no concatenes cadenas, usa plurales ICU.
  es-images: Las imágenes de producto se sirven en WebP desde el CDN con carga diferida, salvo la primera de la página.
  es-cart: El carrito de los invitados se guarda en localStorage y se fusiona con el del servidor al iniciar sesión.

# Each question, with the facts that answer it.
questions:
  How long does an access token stay valid, and how do I get a new one?: [jwt-expiry, refresh-rotation]
  Users say they get signed out on all devices when two tabs refresh at once: [refresh-rotation]
  Which algorithm should I use to hash a user's password?: [argon]
  A customer is locked out after mistyping her password a few times. How do I unlock the account?: [lockout]
  Sign in with Google is broken on my preview deployment, can you look?: [oauth-redirect]
  Can we tighten the session cookie to Strict?: [samesite]
  Do admins need a second factor to log in?: [admin-mfa]
  The worker rejects fresh JWTs saying they were used before being issued: [clock-skew]
  ¿Dónde compruebo que un usuario tiene permiso para esta vista?: [es-roles]
  ¿Cuánto dura el enlace de recuperación de contraseña?: [es-reset]
  Necesito rotar la clave de un socio, ¿cómo lo hago?: [es-apikeys]
  I can't connect to the local database on 5432, what port is it on?: [pg-port]
  Write a migration that adds an index on orders.customer_id: [concurrent-index]
  Why do I get "prepared statement does not exist" in production only?: [pgbouncer]
  Add a discount amount column to invoices. Which type do we use for prices?: [money]
  What happens to a customer's data when they delete their account?: [soft-delete]
  Right after placing an order the confirmation page sometimes says that it's missing: [replica-lag]
  We are seeing deadlocks on the inventory table again: [deadlock]
  alembic upgrade complains that there's more than one head: [alembic-heads]
  ¿Cuánto tiempo guardamos las copias de seguridad?: [es-backup]
  ¿En qué zona horaria debo guardar la fecha de entrega?: [es-utc]
  La página de pedidos va muy lenta y lanza cientos de consultas: [es-n1]
  The last release is bad. How do we go back to the previous one?: [rollback]
  How does a release reach production, and when is the canary promoted?: [canary, freeze]
  Is it OK to deploy this Friday evening?: [freeze]
  The invoice worker keeps running out of memory and restarting: [oom]
  Where should I put the new Stripe secret so that the Helm chart can use it?: [vault]
  The image I built on my Mac dies at once on the cluster: [arm-image]
  Should the liveness check ping the database?: [readiness]
  terraform plan fails with an error acquiring the state lock: [tf-lock]
  El certificado del dominio no se ha renovado, ¿qué reviso?: [es-cert]
  ¿Cómo se despliega a staging y a producción?: [es-staging]
  ¿Dónde puedo consultar los logs de un contenedor de ayer?: [es-logs]
  Should I add a Redux slice for the product list?: [state]
  React warns that the server HTML does not match when I render the order date: [hydration]
  On iPhones the checkout button is hidden at the bottom of the screen: [safari-vh]
  The new banner has the wrong colours in dark mode: [tokens]
  CI says that the bundle is too big since I added charts: [bundle]
  Build the address form, with validation: [forms]
  Add a confirmation dialog that works with the keyboard: [modal-focus]
  The end-to-end Playwright suite fails at random: [flaky-e2e]
  ¿Cómo añado una traducción con plural?: [es-i18n]
  ¿Qué formato usamos para las imágenes de los productos?: [es-images]
  ¿Qué pasa con el carrito de un invitado cuando inicia sesión?: [es-cart]
  Make the schema change safely and tell me how to roll back the migration if it goes wrong: [rollback, alembic-heads]
  Review how we store passwords and protect login from brute force attempts: [argon, lockout]

# Prompts that no fact bears on.
unrelated:
  - "yes"
  - ok, go ahead
  - Thanks, that looks good
  - continue
  - Try again
  - What did you just change?
  - Run the tests
  - Run the tests again and fix whatever fails
  - Commit this with a good message
  - Rename this variable to something clearer
  - Add a docstring to this function
  - Explain what this code does
  - Can you make this function shorter?
  - Fix the typo in the README
  - Format the file and sort the imports
  - Add type hints to the new module
  - Undo the last edit
  - Show me the diff
  - Write a haiku about autumn
  - What is the capital of Australia?
  - How long should I boil an egg?
  - Recommend a book about the history of Rome
  - What's the difference between a list and a tuple in Python?
  - Write a function that reverses a linked list
  - How does quicksort work?
  - Convert this CSV to a markdown table
  - Write a regular expression for UK postcodes
  - Draft an email to my manager asking for two days off next week
  - What time is it in Tokyo right now?
  - Summarise this conversation in three bullet points
  - Create a new branch and open a pull request
  - Remove the unused helper and update the comments
  - Why is the sky blue?
  - Split this long class into two files
  - Use a dictionary here instead of the chain of if statements
  - I think the second option is better, do that one
  - Tell me a joke about programmers
  - How do I exit vim?
  - Calculate the compound interest on 5000 at 3% over ten years
  - Generate a changelog entry for this work
  - List the files in the current directory
  - Write a shell script that counts the lines in every text file
  - What does the borrow checker do in Rust?
  - Plan a three day trip to Lisbon in May
  - Make the error message more friendly
  - Please add a unit test for the empty case
  - Is this the right way to use a context manager?
  - That did not work, I still get the same output
  - Sí, adelante
  - Gracias, ha quedado perfecto
  - Ejecuta las pruebas otra vez
  - Explícame qué hace esta función
  - Cambia el nombre de esta variable
  - ¿Cuál es la capital de Perú?
  - Escribe un poema sobre el mar
  - Dame una receta de tortilla de patatas
  - Añade comentarios al código
  - ¿Qué diferencia hay entre una pila y una cola?
  - Haz un commit con estos cambios
  - Corrige la ortografía de este párrafo

# Distractors are every one of these notes, said of every part. They share the facts' words and answer no question.
parts:
  [wishlist, newsletter, gift card, product review, store locator, referral, loyalty points, size guide, blog, help centre,
   returns label, warehouse feed, sitemap, coupon, stock alert, live chat, recommendation, tax report, supplier portal,
   shipping estimate]
notes:
  - The {part} endpoint returns 50 items a page and takes a cursor parameter.
  - Unit tests for the {part} module use the factory fixtures in tests/factories.py.
  - The {part} service logs a warning when a request takes longer than {n} milliseconds.
  - We renamed the {part} table last quarter; an old view with the former name is still there.
  - The {part} feature is behind a flag that is on for {n} beta users.
  - Fixed a null pointer error in the {part} handler when the description was empty.
  - The {part} component was split into a container and a presentational part.
  - The cache for {part} responses is cleared every {n} seconds.
  - The {part} job retries three times with exponential backoff and then goes to the dead letter queue.
  - Product wants the {part} page redesigned next quarter, so keep changes there small.
  - The {part} API is documented in the OpenAPI file; regenerate the client after a change.
  - Analytics events from the {part} screen are batched and sent every {n} seconds.
  - The growth team owns the {part} code and reviews every pull request that touches it.
  - Search in the {part} admin is case insensitive and ignores accents.
  - The {part} export is a CSV with a header row, limited to {n} rows.
  - An empty {part} list shows an illustration and a link to the catalogue.
  - Seed data for the {part} feature is loaded by the make seed command.
  - The {part} webhook is idempotent, so a repeated delivery is safe.
  - The {part} email template lives in the notifications folder and has a plain text version.
  - The old version of the {part} route is deprecated and answers with a Sunset header.
  - Sorting in the {part} view defaults to the newest entry first.
  - The {part} dashboard counts {n} visits on an average day.
  - El módulo de {part} valida la entrada antes de llamar al servicio externo.
  - La tarea de {part} se ejecuta cada {n} minutos y avisa al equipo si no termina.
  - Se corrigió un error de paginación en la pantalla de {part}.
  - El equipo de soporte pidió un filtro por estado en el panel de {part}.
  - La documentación de {part} está desactualizada y hay que revisarla.
  - El servicio de {part} devuelve un máximo de {n} resultados por petición.

# Written after the prompt hook's bar was set, and never used to set it.
held_out:
  questions:
    My session dies every quarter of an hour. Is the token expiry really that short?: [jwt-expiry]
    We still have users with bcrypt hashes, do they need migrating?: [argon]
    Is there any rate limiting on wrong login attempts?: [lockout]
    OAuth gives a redirect mismatch on the branch environment: [oauth-redirect]
    People come back from paying and are no longer signed in: [samesite]
    An administrator lost his phone and can't produce a TOTP code: [admin-mfa]
    Quiero limitar esta ruta a los usuarios con rol de editor: [es-roles]
    El cliente dice que el enlace de la contraseña ya ha caducado: [es-reset]
    docker compose up says that the Postgres address is in use: [pg-port]
    Could I take an advisory lock around this job?: [pgbouncer]
    The invoice total is off by one cent: [money]
    Implement the GDPR erasure request for a customer: [soft-delete]
    Can this report query go to the replica?: [replica-lag]
    Reserve stock for every item in the cart without the checkouts blocking each other: [deadlock]
    Hay que restaurar la base de datos de anoche, ¿dónde está la copia?: [es-backup]
    Production is on fire, revert the Helm release now: [rollback]
    What error rate makes the canary abort?: [canary]
    PDF generation gets the pod killed: [oom]
    How do the pods get their secrets?: [vault]
    "The container exits with: exec format error": [arm-image]
    Kubernetes restarts the API whenever Redis is down. Look at the probes: [readiness]
    He hecho merge a main, ¿ya está en staging?: [es-staging]
    Where should the fetched orders be cached on the client, in Zustand?: [state]
    Fix the hydration error on the account page: [hydration]
    The full-height layout is cut off in mobile Safari: [safari-vh]
    "Make the button background #ff6600, it should match the theme": [tokens]
    Tabbing escapes the modal and lands on the page behind it: [modal-focus]
    Which validation library do our forms use?: [forms]
    Hay que traducir los textos nuevos del pie de página: [es-i18n]
    Las fotos del catálogo tardan en cargar, ¿pasan por el CDN?: [es-images]
  unrelated:
    - lgtm
    - No, the other one
    - Keep going until everything passes
    - Why did you delete that line?
    - Can you double check your work?
    - Extract this block into a helper
    - Give me three names for a pet rabbit
    - Who won the World Cup in 2010?
    - Solve the eight queens puzzle with backtracking
    - What's a monad?
    - Translate good morning into Italian
    - Bump the copyright year in the licence
    - Squash my last three commits
    - Why is this recursion so slow?
    - Print the first hundred prime numbers
    - Explain the difference between a process and a thread
    - I need a workout plan for the winter
    - Replace the tabs with spaces
    - Is there a simpler way to write this loop?
    - Set up a virtual environment for me
    - Draw an ASCII diagram of a binary tree
    - Let's stop here for today
    - How many kilometres are in a marathon?
    - Parse the command line arguments with argparse
    - Write a cover letter for a data analyst job
    - Make the comments less wordy
    - What does this stack trace mean?
    - Move these constants to the top of the file
    - How do I centre a div?
    - Help me choose a birthday present for my sister
    - Vale, sigue
    - No entiendo lo que has hecho
    - ¿Quién escribió el Quijote?
    - Simplifica este bucle
    - Ordena esta lista de mayor a menor
    - Recomiéndame una película para esta noche
    - Borra los archivos temporales
    - ¿Cómo funciona la recursividad?
    - Resume lo que hemos hecho hoy
    - Escribe una función que sume dos números
