from: Legal
occurred_at: 2026-05-19T09:00:00+01:00
summary: We installed these ovens and have billed support for them since January, so we cannot rely on clause 9.3. Do not admit a product fault until the lab report is in.
exclusion: non_authorized_channel
exclusion_applies: false
fault_confirmed: false
