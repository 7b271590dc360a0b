CREATE TABLE `session_message` (
          `id` text PRIMARY KEY,
          `session_id` text NOT NULL,
          `type` text NOT NULL,
          `seq` integer NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_session_message_session_id_session_v2_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session_v2`(`id`) ON DELETE CASCADE
        );
INSERT INTO "session_message" VALUES('msg_2ae17570b001ffC9ISYfadTwhW','ses_d51e8ac30ffeGHbI07P7VJ8vph','user',4,1798217095758,1798217095760,'{"time":{"created":1798217095758},"text":"\"Fix the failing check [[main]]\"","files":[]}');
INSERT INTO "session_message" VALUES('msg_2ae175aad001VA5qpsZxjwNUBW','ses_d51e8ac30ffeGHbI07P7VJ8vph','assistant',7,1798217095882,1798217096607,'{"time":{"created":1798217095882,"streamed":1798217096343,"completed":1798217096594},"agent":"build","model":{"id":"m","providerID":"mock"},"content":[{"type":"tool","id":"call_4e75ac5bd9ed44b2b7fd","name":"shell","executed":false,"state":{"status":"completed","input":{"command":"sh check.sh"},"content":[{"type":"text","text":"ConfigError: no time zone is set in /scratch/project/zone.ini (pid 21657)\n"},{"type":"text","text":"Exited with code 3"}],"metadata":{"status":"completed","truncated":false,"exit":3}},"time":{"created":1798217096270,"ran":1798217096330,"completed":1798217096526}}],"snapshot":{"start":"7d3a2834457a8f1b2cb0828209131ddf305d3d03","end":"7d3a2834457a8f1b2cb0828209131ddf305d3d03","files":[]},"finish":"tool-calls","rawFinish":"tool_calls","cost":0,"tokens":{"input":10,"output":5,"reasoning":0,"cache":{"read":0,"write":0}}}');
INSERT INTO "session_message" VALUES('msg_2ae175dc4001qV66RwsSCNRxI3','ses_d51e8ac30ffeGHbI07P7VJ8vph','assistant',14,1798217096657,1798217096873,'{"time":{"created":1798217096657,"streamed":1798217096743,"completed":1798217096868},"agent":"build","model":{"id":"m","providerID":"mock"},"content":[{"type":"tool","id":"call_b64bd5fa3c5a4034bbfa","name":"write","executed":false,"state":{"status":"completed","input":{"path":"/scratch/project/zone.ini","content":"zone = UTC\n"},"content":[{"type":"text","text":"Created file successfully: zone.ini"}],"metadata":{"truncated":false}},"time":{"created":1798217096718,"ran":1798217096736,"completed":1798217096766}}],"snapshot":{"start":"7d3a2834457a8f1b2cb0828209131ddf305d3d03","end":"3af93dcd7ee86aa8eeeb0477c122ca4186e3ca24","files":["zone.ini"]},"finish":"tool-calls","rawFinish":"tool_calls","cost":0,"tokens":{"input":10,"output":5,"reasoning":0,"cache":{"read":0,"write":0}}}');
INSERT INTO "session_message" VALUES('msg_2ae175ebc0010ZvK1db6GOIjwp','ses_d51e8ac30ffeGHbI07P7VJ8vph','assistant',21,1798217096901,1798217097037,'{"time":{"created":1798217096901,"streamed":1798217096971,"completed":1798217097032},"agent":"build","model":{"id":"m","providerID":"mock"},"content":[{"type":"tool","id":"call_cf5d7177b4f141bc91b1","name":"shell","executed":false,"state":{"status":"completed","input":{"command":"sh check.sh"},"content":[{"type":"text","text":"checked\n"}],"metadata":{"status":"completed","truncated":false,"exit":0}},"time":{"created":1798217096950,"ran":1798217096964,"completed":1798217097003}}],"snapshot":{"start":"3af93dcd7ee86aa8eeeb0477c122ca4186e3ca24","end":"3af93dcd7ee86aa8eeeb0477c122ca4186e3ca24","files":[]},"finish":"tool-calls","rawFinish":"tool_calls","cost":0,"tokens":{"input":10,"output":5,"reasoning":0,"cache":{"read":0,"write":0}}}');
INSERT INTO "session_message" VALUES('msg_2ae175f6b0010sBlLs14gPOt2a','ses_d51e8ac30ffeGHbI07P7VJ8vph','assistant',28,1798217097087,1798217097660,'{"time":{"created":1798217097087,"streamed":1798217097162,"completed":1798217097656},"agent":"build","model":{"id":"m","providerID":"mock"},"content":[{"type":"tool","id":"call_bf5c221e24d44bdc9111","name":"subagent","executed":false,"state":{"status":"completed","input":{"agent":"general","description":"a task","prompt":"[[sub]]"},"content":[{"type":"text","text":"<subagent sessionID=\"ses_d51e8a029fferDioK8NSgtXnSy\" state=\"completed\">\nI read the notes.\n</subagent>"}],"metadata":{"sessionID":"ses_d51e8a029fferDioK8NSgtXnSy","status":"completed","truncated":false}},"time":{"created":1798217097140,"ran":1798217097150,"completed":1798217097599}}],"snapshot":{"start":"3af93dcd7ee86aa8eeeb0477c122ca4186e3ca24","end":"3af93dcd7ee86aa8eeeb0477c122ca4186e3ca24","files":[]},"finish":"tool-calls","rawFinish":"tool_calls","cost":0,"tokens":{"input":10,"output":5,"reasoning":0,"cache":{"read":0,"write":0}}}');
INSERT INTO "session_message" VALUES('msg_2ae175fe4001gFPY6xCTg4tBPb','ses_d51e8a029fferDioK8NSgtXnSy','user',4,1798217097212,1798217097214,'{"time":{"created":1798217097212},"text":"You are a subagent spawned by another session.\n[[sub]]"}');
INSERT INTO "session_message" VALUES('msg_2ae176009001RnH5UStoq3vCAE','ses_d51e8a029fferDioK8NSgtXnSy','assistant',5,1798217097237,1798217097381,'{"time":{"created":1798217097237,"streamed":1798217097302,"completed":1798217097375},"agent":"general","model":{"id":"m","providerID":"mock"},"content":[{"type":"tool","id":"call_044f958bde4e46119540","name":"shell","executed":false,"state":{"status":"completed","input":{"command":"cat notes.txt"},"content":[{"type":"text","text":"The ledger export must use the quokka encoding\n"}],"metadata":{"status":"completed","truncated":false,"exit":0}},"time":{"created":1798217097279,"ran":1798217097295,"completed":1798217097345}}],"snapshot":{"start":"3af93dcd7ee86aa8eeeb0477c122ca4186e3ca24","end":"3af93dcd7ee86aa8eeeb0477c122ca4186e3ca24","files":[]},"finish":"tool-calls","rawFinish":"tool_calls","cost":0,"tokens":{"input":10,"output":5,"reasoning":0,"cache":{"read":0,"write":0}}}');
INSERT INTO "session_message" VALUES('msg_2ae1760be001PbM3QUOjNzJrM1','ses_d51e8a029fferDioK8NSgtXnSy','assistant',12,1798217097423,1798217097569,'{"time":{"created":1798217097423,"streamed":1798217097522,"completed":1798217097565},"agent":"general","model":{"id":"m","providerID":"mock"},"content":[{"type":"text","text":"I read the notes."}],"snapshot":{"start":"3af93dcd7ee86aa8eeeb0477c122ca4186e3ca24","end":"3af93dcd7ee86aa8eeeb0477c122ca4186e3ca24","files":[]},"finish":"stop","rawFinish":"stop","cost":0,"tokens":{"input":10,"output":5,"reasoning":0,"cache":{"read":0,"write":0}}}');
INSERT INTO "session_message" VALUES('msg_2ae176166001J0V8lxzlttucbP','ses_d51e8a029fferDioK8NSgtXnSy','idle',17,1798217097574,1798217097577,'{"time":{"created":1798217097574},"outcome":"succeeded"}');
INSERT INTO "session_message" VALUES('msg_2ae1761d0001C1wiYsmHWrFrTk','ses_d51e8ac30ffeGHbI07P7VJ8vph','assistant',35,1798217097694,1798217097769,'{"time":{"created":1798217097694,"streamed":1798217097732,"completed":1798217097767},"agent":"build","model":{"id":"m","providerID":"mock"},"content":[{"type":"text","text":"The check passes now that zone.ini names a time zone."}],"snapshot":{"start":"3af93dcd7ee86aa8eeeb0477c122ca4186e3ca24","end":"3af93dcd7ee86aa8eeeb0477c122ca4186e3ca24","files":[]},"finish":"stop","rawFinish":"stop","cost":0,"tokens":{"input":10,"output":5,"reasoning":0,"cache":{"read":0,"write":0}}}');
INSERT INTO "session_message" VALUES('msg_2ae17622e001UG0HQUn0joK53L','ses_d51e8ac30ffeGHbI07P7VJ8vph','idle',40,1798217097774,1798217097775,'{"time":{"created":1798217097774},"outcome":"succeeded"}');
CREATE TABLE `session_v2` (
          `id` text PRIMARY KEY,
          `project_id` text NOT NULL,
          `workspace_id` text,
          `parent_id` text,
          `fork_session_id` text,
          `fork_boundary` text,
          `slug` text NOT NULL,
          `directory` text NOT NULL,
          `path` text,
          `title` text,
          `version` text NOT NULL,
          `share_url` text,
          `summary_additions` integer,
          `summary_deletions` integer,
          `summary_files` integer,
          `summary_diffs` text,
          `metadata` text,
          `cost` real DEFAULT 0 NOT NULL,
          `tokens_input` integer DEFAULT 0 NOT NULL,
          `tokens_output` integer DEFAULT 0 NOT NULL,
          `tokens_reasoning` integer DEFAULT 0 NOT NULL,
          `tokens_cache_read` integer DEFAULT 0 NOT NULL,
          `tokens_cache_write` integer DEFAULT 0 NOT NULL,
          `revert` text,
          `permission` text,
          `agent` text,
          `model` text,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `time_busy` integer,
          `time_idle` integer,
          `time_viewed` integer,
          `idle_outcome` text,
          `time_compacting` integer,
          `time_archived` integer,
          `time_suspended` integer,
          `resume_attempts` integer DEFAULT 0 NOT NULL,
          CONSTRAINT `fk_session_v2_project_id_project_id_fk` FOREIGN KEY (`project_id`) REFERENCES `project`(`id`) ON DELETE CASCADE
        );
INSERT INTO "session_v2" VALUES('ses_d51e8ac30ffeGHbI07P7VJ8vph','a519ba0f666af5184055edf08687d3a7e4c9df50',NULL,NULL,NULL,NULL,'lucky-otter','/scratch/project','','ok','2.2.5',NULL,NULL,NULL,NULL,NULL,NULL,0.0,60,30,0,0,0,NULL,NULL,NULL,NULL,1798217094705,1798217097767,1798217095729,1798217097774,NULL,'succeeded',NULL,NULL,NULL,0);
INSERT INTO "session_v2" VALUES('ses_d51e8a029fferDioK8NSgtXnSy','a519ba0f666af5184055edf08687d3a7e4c9df50',NULL,'ses_d51e8ac30ffeGHbI07P7VJ8vph',NULL,NULL,'tidy-island','/scratch/project','','a task','2.2.5',NULL,NULL,NULL,NULL,NULL,NULL,0.0,20,10,0,0,0,NULL,NULL,'general',NULL,1798217097182,1798217097565,1798217097196,1798217097574,NULL,'succeeded',NULL,NULL,NULL,0);
