"""A register's history, and a response that was recorded by mistake."""

from tests.formats.story.stage import WHY


def register(stage):
    api, header = (
        stage.api,
        "Ref,Customer,Email,Product,Summary,Details,Cause,Received,Closed,Outcome,Redress",
    )
    row = "quokka-77,Una Quokka,una@quokka.example,Quokka plan,Quokka's fee,Quokka paid twice,Quokka's bank"
    rows = f"{header}\n{row},2026-01-05,2026-01-20,Upheld,25 GBP"
    api.manager.post("/imports/complaints", files={"file": ("register.csv", rows.encode())})
    referral = {"referred_at": "2026-02-02", "referral_reference": "Quokka 1"}
    api.agent.post("/cases/quokka-77/complaint", WHY | referral, method="PATCH")
    sent = {"sent_at": stage.clock.now.isoformat(), "channel": "letter", "note": "Posted to Quokka."}
    mistaken = api.agent.post(f"{stage.side}/responses", sent)["id"]
    api.manager.post(f"{stage.side}/responses/{mistaken}/retract", WHY)
