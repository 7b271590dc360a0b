CREATE TABLE `message` (
          `id` text PRIMARY KEY,
          `session_id` text NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_message_session_id_session_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session`(`id`) ON DELETE CASCADE
        );
INSERT INTO "message" VALUES('msg_2ac105aa2001dVjqnNYjsQoceP','ses_d53efa5acffehAA9Zx6O8lAZYO',1798183082658,1798183086822,'{"role":"user","time":{"created":1798183082658},"agent":"build","model":{"providerID":"mock","modelID":"m"},"summary":{"diffs":[{"file":"zone.ini","patch":"Index: zone.ini\n===================================================================\n--- zone.ini\t\n+++ zone.ini\t\n@@ -0,0 +1,1 @@\n+zone = UTC\n","additions":1,"deletions":0,"status":"added"}]}}');
INSERT INTO "message" VALUES('msg_2ac10629b0014XnIaer3Ctg75A','ses_d53efa5acffehAA9Zx6O8lAZYO',1798183084699,1798183086016,'{"parentID":"msg_2ac105aa2001dVjqnNYjsQoceP","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/scratch/project","root":"/scratch/project"},"cost":0,"tokens":{"total":15,"input":10,"output":5,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"m","providerID":"mock","time":{"created":1798183084699,"completed":1798183086015},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2ac1067c4001N0ehV6FQN3YS5I','ses_d53efa5acffehAA9Zx6O8lAZYO',1798183086020,1798183086192,'{"parentID":"msg_2ac105aa2001dVjqnNYjsQoceP","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/scratch/project","root":"/scratch/project"},"cost":0,"tokens":{"total":15,"input":10,"output":5,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"m","providerID":"mock","time":{"created":1798183086020,"completed":1798183086191},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2ac1068730015COqEwae7LM7TC','ses_d53efa5acffehAA9Zx6O8lAZYO',1798183086195,1798183086346,'{"parentID":"msg_2ac105aa2001dVjqnNYjsQoceP","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/scratch/project","root":"/scratch/project"},"cost":0,"tokens":{"total":15,"input":10,"output":5,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"m","providerID":"mock","time":{"created":1798183086195,"completed":1798183086343},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2ac10690d001sx7QgJ24ZkVndv','ses_d53efa5acffehAA9Zx6O8lAZYO',1798183086349,1798183086737,'{"parentID":"msg_2ac105aa2001dVjqnNYjsQoceP","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/scratch/project","root":"/scratch/project"},"cost":0,"tokens":{"total":15,"input":10,"output":5,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"m","providerID":"mock","time":{"created":1798183086349,"completed":1798183086736},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2ac10694e001nu1Ja3rcnP7mbB','ses_d53ef96b9ffeVZ25uNAazdiTaJ',1798183086414,1798183086805,'{"role":"user","time":{"created":1798183086414},"agent":"general","model":{"providerID":"mock","modelID":"m"},"summary":{"diffs":[]}}');
INSERT INTO "message" VALUES('msg_2ac106960001As7rR32r277d7m','ses_d53ef96b9ffeVZ25uNAazdiTaJ',1798183086432,1798183086545,'{"parentID":"msg_2ac10694e001nu1Ja3rcnP7mbB","role":"assistant","mode":"general","agent":"general","path":{"cwd":"/scratch/project","root":"/scratch/project"},"cost":0,"tokens":{"total":15,"input":10,"output":5,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"m","providerID":"mock","time":{"created":1798183086432,"completed":1798183086544},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2ac1069d50018WCnyj5BhVgLvX','ses_d53ef96b9ffeVZ25uNAazdiTaJ',1798183086549,1798183086648,'{"parentID":"msg_2ac10694e001nu1Ja3rcnP7mbB","role":"assistant","mode":"general","agent":"general","path":{"cwd":"/scratch/project","root":"/scratch/project"},"cost":0,"tokens":{"total":15,"input":10,"output":5,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"m","providerID":"mock","time":{"created":1798183086549,"completed":1798183086647},"finish":"stop"}');
INSERT INTO "message" VALUES('msg_2ac106a95001mM5crfD6I2OIqp','ses_d53efa5acffehAA9Zx6O8lAZYO',1798183086741,1798183086861,'{"parentID":"msg_2ac105aa2001dVjqnNYjsQoceP","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/scratch/project","root":"/scratch/project"},"cost":0,"tokens":{"total":15,"input":10,"output":5,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"m","providerID":"mock","time":{"created":1798183086741,"completed":1798183086860},"finish":"stop"}');
CREATE TABLE `part` (
          `id` text PRIMARY KEY,
          `message_id` text NOT NULL,
          `session_id` text NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_part_message_id_message_id_fk` FOREIGN KEY (`message_id`) REFERENCES `message`(`id`) ON DELETE CASCADE
        );
INSERT INTO "part" VALUES('prt_2ac105aaf001TiD4iscDEMCIwd','msg_2ac105aa2001dVjqnNYjsQoceP','ses_d53efa5acffehAA9Zx6O8lAZYO',1798183082679,1798183082682,'{"type":"text","text":"\"Fix the failing check [[main]]\""}');
INSERT INTO "part" VALUES('prt_2ac1066a50019yaEiw4w49z7mJ','msg_2ac10629b0014XnIaer3Ctg75A','ses_d53efa5acffehAA9Zx6O8lAZYO',1798183085733,1798183085735,'{"snapshot":"7d3a2834457a8f1b2cb0828209131ddf305d3d03","type":"step-start"}');
INSERT INTO "part" VALUES('prt_2ac1066a90015ch4FtF7K83ju1','msg_2ac10629b0014XnIaer3Ctg75A','ses_d53efa5acffehAA9Zx6O8lAZYO',1798183085737,1798183085952,'{"type":"tool","tool":"bash","callID":"call_08f89f6d57df411eb734","state":{"status":"completed","input":{"command":"sh check.sh"},"output":"ConfigError: no time zone is set in /scratch/project/zone.ini (pid 21081)\n","metadata":{"output":"ConfigError: no time zone is set in /scratch/project/zone.ini (pid 21081)\n","exit":3,"truncated":false},"title":"sh check.sh","time":{"start":1798183085746,"end":1798183085950}}}');
INSERT INTO "part" VALUES('prt_2ac10679b001TPjlR8k5oa1Hk1','msg_2ac10629b0014XnIaer3Ctg75A','ses_d53efa5acffehAA9Zx6O8lAZYO',1798183085979,1798183085981,'{"reason":"tool-calls","snapshot":"7d3a2834457a8f1b2cb0828209131ddf305d3d03","type":"step-finish","tokens":{"total":15,"input":10,"output":5,"reasoning":0,"cache":{"write":0,"read":0}},"cost":0}');
INSERT INTO "part" VALUES('prt_2ac106805001cYub6c3lNGsEzT','msg_2ac1067c4001N0ehV6FQN3YS5I','ses_d53efa5acffehAA9Zx6O8lAZYO',1798183086085,1798183086087,'{"snapshot":"7d3a2834457a8f1b2cb0828209131ddf305d3d03","type":"step-start"}');
INSERT INTO "part" VALUES('prt_2ac1068090010l1p3t7Vs8xcnp','msg_2ac1067c4001N0ehV6FQN3YS5I','ses_d53efa5acffehAA9Zx6O8lAZYO',1798183086089,1798183086120,'{"type":"tool","tool":"write","callID":"call_56feddcfd2ab4bd48797","state":{"status":"completed","input":{"filePath":"/scratch/project/zone.ini","content":"zone = UTC\n"},"output":"Wrote file successfully.","metadata":{"diagnostics":{},"filepath":"/scratch/project/zone.ini","exists":false,"truncated":false},"title":"zone.ini","time":{"start":1798183086099,"end":1798183086118}}}');
INSERT INTO "part" VALUES('prt_2ac10684b001CoRNZy33dxSUN5','msg_2ac1067c4001N0ehV6FQN3YS5I','ses_d53efa5acffehAA9Zx6O8lAZYO',1798183086156,1798183086158,'{"reason":"tool-calls","snapshot":"3af93dcd7ee86aa8eeeb0477c122ca4186e3ca24","type":"step-finish","tokens":{"total":15,"input":10,"output":5,"reasoning":0,"cache":{"write":0,"read":0}},"cost":0}');
INSERT INTO "part" VALUES('prt_2ac10686a001MqegypdPp5C2q3','msg_2ac1067c4001N0ehV6FQN3YS5I','ses_d53efa5acffehAA9Zx6O8lAZYO',1798183086187,1798183086188,'{"type":"patch","hash":"7d3a2834457a8f1b2cb0828209131ddf305d3d03","files":["/scratch/project/zone.ini"]}');
INSERT INTO "part" VALUES('prt_2ac1068a10015bp0DhnMuWSmKo','msg_2ac1068730015COqEwae7LM7TC','ses_d53efa5acffehAA9Zx6O8lAZYO',1798183086241,1798183086243,'{"snapshot":"3af93dcd7ee86aa8eeeb0477c122ca4186e3ca24","type":"step-start"}');
INSERT INTO "part" VALUES('prt_2ac1068a5001gyj0lPK2zwW3kt','msg_2ac1068730015COqEwae7LM7TC','ses_d53efa5acffehAA9Zx6O8lAZYO',1798183086245,1798183086282,'{"type":"tool","tool":"bash","callID":"call_d201310cf4ca4b01aaf7","state":{"status":"completed","input":{"command":"sh check.sh"},"output":"checked\n","metadata":{"output":"checked\n","exit":0,"truncated":false},"title":"sh check.sh","time":{"start":1798183086254,"end":1798183086281}}}');
INSERT INTO "part" VALUES('prt_2ac1068e8001DocnxBDKmhS9ue','msg_2ac1068730015COqEwae7LM7TC','ses_d53efa5acffehAA9Zx6O8lAZYO',1798183086312,1798183086314,'{"reason":"tool-calls","snapshot":"3af93dcd7ee86aa8eeeb0477c122ca4186e3ca24","type":"step-finish","tokens":{"total":15,"input":10,"output":5,"reasoning":0,"cache":{"write":0,"read":0}},"cost":0}');
INSERT INTO "part" VALUES('prt_2ac10693e001Cm6Uwat4LJQwrX','msg_2ac10690d001sx7QgJ24ZkVndv','ses_d53efa5acffehAA9Zx6O8lAZYO',1798183086398,1798183086399,'{"snapshot":"3af93dcd7ee86aa8eeeb0477c122ca4186e3ca24","type":"step-start"}');
INSERT INTO "part" VALUES('prt_2ac106941001SFE0MtG64g7NAM','msg_2ac10690d001sx7QgJ24ZkVndv','ses_d53efa5acffehAA9Zx6O8lAZYO',1798183086401,1798183086658,'{"type":"tool","tool":"task","callID":"call_fb22f6a469d44c7183bf","state":{"status":"completed","input":{"subagent_type":"general","description":"a task","prompt":"[[sub]]"},"output":"<task id=\"ses_d53ef96b9ffeVZ25uNAazdiTaJ\" state=\"completed\">\n<task_result>\nI read the notes.\n</task_result>\n</task>","metadata":{"parentSessionId":"ses_d53efa5acffehAA9Zx6O8lAZYO","sessionId":"ses_d53ef96b9ffeVZ25uNAazdiTaJ","model":{"modelID":"m","providerID":"mock"},"truncated":false},"title":"a task","time":{"start":1798183086409,"end":1798183086657}}}');
INSERT INTO "part" VALUES('prt_2ac106952001vJ1tqLXR0lxg8L','msg_2ac10694e001nu1Ja3rcnP7mbB','ses_d53ef96b9ffeVZ25uNAazdiTaJ',1798183086419,1798183086420,'{"type":"text","text":"[[sub]]"}');
INSERT INTO "part" VALUES('prt_2ac10698e001q300h0lifMcIF2','msg_2ac106960001As7rR32r277d7m','ses_d53ef96b9ffeVZ25uNAazdiTaJ',1798183086478,1798183086479,'{"snapshot":"3af93dcd7ee86aa8eeeb0477c122ca4186e3ca24","type":"step-start"}');
INSERT INTO "part" VALUES('prt_2ac106990001fq407AezYXzMNS','msg_2ac106960001As7rR32r277d7m','ses_d53ef96b9ffeVZ25uNAazdiTaJ',1798183086480,1798183086504,'{"type":"tool","tool":"bash","callID":"call_613945aee37a4136be26","state":{"status":"completed","input":{"command":"cat notes.txt"},"output":"The ledger export must use the quokka encoding\n","metadata":{"output":"The ledger export must use the quokka encoding\n","exit":0,"truncated":false},"title":"cat notes.txt","time":{"start":1798183086487,"end":1798183086503}}}');
INSERT INTO "part" VALUES('prt_2ac1069bb001dwOJWjjCrKgzx5','msg_2ac106960001As7rR32r277d7m','ses_d53ef96b9ffeVZ25uNAazdiTaJ',1798183086523,1798183086524,'{"reason":"tool-calls","snapshot":"3af93dcd7ee86aa8eeeb0477c122ca4186e3ca24","type":"step-finish","tokens":{"total":15,"input":10,"output":5,"reasoning":0,"cache":{"write":0,"read":0}},"cost":0}');
INSERT INTO "part" VALUES('prt_2ac106a09001QfXoGW42t4qA2K','msg_2ac1069d50018WCnyj5BhVgLvX','ses_d53ef96b9ffeVZ25uNAazdiTaJ',1798183086601,1798183086603,'{"snapshot":"3af93dcd7ee86aa8eeeb0477c122ca4186e3ca24","type":"step-start"}');
INSERT INTO "part" VALUES('prt_2ac106a0c001fK4jXK7cAmOIsY','msg_2ac1069d50018WCnyj5BhVgLvX','ses_d53ef96b9ffeVZ25uNAazdiTaJ',1798183086604,1798183086609,'{"type":"text","text":"I read the notes.","time":{"start":1798183086604,"end":1798183086607}}');
INSERT INTO "part" VALUES('prt_2ac106a25001SVKD0UQVyXhipf','msg_2ac1069d50018WCnyj5BhVgLvX','ses_d53ef96b9ffeVZ25uNAazdiTaJ',1798183086629,1798183086630,'{"reason":"stop","snapshot":"3af93dcd7ee86aa8eeeb0477c122ca4186e3ca24","type":"step-finish","tokens":{"total":15,"input":10,"output":5,"reasoning":0,"cache":{"write":0,"read":0}},"cost":0}');
INSERT INTO "part" VALUES('prt_2ac106a7b001jDiW0T1SLJhb1g','msg_2ac10690d001sx7QgJ24ZkVndv','ses_d53efa5acffehAA9Zx6O8lAZYO',1798183086715,1798183086716,'{"reason":"tool-calls","snapshot":"3af93dcd7ee86aa8eeeb0477c122ca4186e3ca24","type":"step-finish","tokens":{"total":15,"input":10,"output":5,"reasoning":0,"cache":{"write":0,"read":0}},"cost":0}');
INSERT INTO "part" VALUES('prt_2ac106ac8001T0wK0s7xZljMbP','msg_2ac106a95001mM5crfD6I2OIqp','ses_d53efa5acffehAA9Zx6O8lAZYO',1798183086792,1798183086793,'{"snapshot":"3af93dcd7ee86aa8eeeb0477c122ca4186e3ca24","type":"step-start"}');
INSERT INTO "part" VALUES('prt_2ac106aca001jdHYHUmZny9bda','msg_2ac106a95001mM5crfD6I2OIqp','ses_d53efa5acffehAA9Zx6O8lAZYO',1798183086794,1798183086797,'{"type":"text","text":"The check passes now that zone.ini names a time zone.","time":{"start":1798183086794,"end":1798183086796}}');
INSERT INTO "part" VALUES('prt_2ac106af5001SlUl6oHBIOxNlt','msg_2ac106a95001mM5crfD6I2OIqp','ses_d53efa5acffehAA9Zx6O8lAZYO',1798183086837,1798183086838,'{"reason":"stop","snapshot":"3af93dcd7ee86aa8eeeb0477c122ca4186e3ca24","type":"step-finish","tokens":{"total":15,"input":10,"output":5,"reasoning":0,"cache":{"write":0,"read":0}},"cost":0}');
CREATE TABLE `session` (
          `id` text PRIMARY KEY,
          `project_id` text NOT NULL,
          `workspace_id` text,
          `parent_id` text,
          `slug` text NOT NULL,
          `directory` text NOT NULL,
          `path` text,
          `title` text NOT NULL,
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
          `time_compacting` integer,
          `time_archived` integer,
          CONSTRAINT `fk_session_project_id_project_id_fk` FOREIGN KEY (`project_id`) REFERENCES `project`(`id`) ON DELETE CASCADE
        );
INSERT INTO "session" VALUES('ses_d53efa5acffehAA9Zx6O8lAZYO','ce723b5c0412a5cfad6a190420fa68fedb716b5d',NULL,NULL,'jolly-comet','/scratch/project','','ok','1.19.5',NULL,0,0,0,NULL,NULL,0.0,50,25,0,0,0,NULL,'[{"permission":"question","pattern":"*","action":"deny"},{"permission":"plan_enter","pattern":"*","action":"deny"},{"permission":"plan_exit","pattern":"*","action":"deny"}]','build','{"id":"m","providerID":"mock","variant":"default"}',1798183082579,1798183086867,NULL,NULL);
INSERT INTO "session" VALUES('ses_d53ef96b9ffeVZ25uNAazdiTaJ','ce723b5c0412a5cfad6a190420fa68fedb716b5d',NULL,'ses_d53efa5acffehAA9Zx6O8lAZYO','playful-otter','/scratch/project','','a task (@general subagent)','1.19.5',NULL,0,0,0,NULL,NULL,0.0,20,10,0,0,0,NULL,'[{"permission":"question","pattern":"*","action":"deny"},{"permission":"plan_enter","pattern":"*","action":"deny"},{"permission":"plan_exit","pattern":"*","action":"deny"},{"permission":"task","pattern":"*","action":"deny"}]','general','{"id":"m","providerID":"mock","variant":"default"}',1798183086406,1798183086665,NULL,NULL);
