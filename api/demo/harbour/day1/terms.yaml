reference: KW-2026-031
account: Harbour Bakeries Ltd
starts: 2026-01-01
ends: 2026-12-31
annual_value: {amount: "84000", unit: EUR}
timezone: Europe/Lisbon
priorities: {Urgent: P1, High: P2, Normal: P3}
calendars:
  office:
    country: PT
    hours:
      mon: [["09:00", "18:00"]]
      tue: [["09:00", "18:00"]]
      wed: [["09:00", "18:00"]]
      thu: [["09:00", "18:00"]]
      fri: [["09:00", "18:00"]]
targets:
  - {clause: "4.1", metric: response, priority: P1, within: 4h}
  - {clause: "4.1", metric: response, priority: P2, within: 12h}
  - {clause: "4.1", metric: response, priority: P3, within: 2 business days, calendar: office}
  - {clause: "4.2", metric: resolution, priority: P2, within: 72h, binding: false}
credits:
  - {clause: "7.1", metric: response, percent_per_breach: "0.75", cap_percent_per_year: "10", claim_within_days: 60}
exclusions:
  - id: non_authorized_channel
    clause: "9.3"
    authorized_channels: [Kilnworks Direct, Kilnworks Approved Dealers]
