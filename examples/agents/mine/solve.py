import json
import os
import subprocess
from pathlib import Path
from urllib.request import Request, urlopen

url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
key = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
rules = "Fix this issue. Reply with one bash command at a time, and with `exit` at the end.\n"
talk = [{"role": "user", "content": rules + Path(os.environ["SEAGENT_INSTRUCTION"]).read_text()}]
while True:
    body = json.dumps({"model": os.environ["SEAGENT_MODEL"], "messages": talk}).encode()
    said = json.load(urlopen(Request(url, body, key)))["choices"][0]["message"]
    if said["content"].strip() == "exit":
        break
    talk += said, {"role": "user", "content": subprocess.getoutput(said["content"]) or "ok"}
