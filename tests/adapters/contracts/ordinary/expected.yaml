monthly.md:
  account: Dunmore Couriers Ltd
  starts: 2027-02-01
  ends: 2028-01-31
  renews_every_months: 12
  uplift_percent: 4
  monthly_fee: {amount: 10000, unit: EUR}
  timezone: Europe/Berlin
  calendars:
    business:
      timezone: Europe/Berlin
      country: DE
      hours: {mon: &de [["09:00", "17:00"]], tue: *de, wed: *de, thu: *de, fri: *de}
  targets:
    - {metric: response, priority: P1, within: 1h}
    - {metric: response, priority: P2, within: 4 business hours, calendar: business}
    - {metric: response, priority: P3, within: 2 business days, calendar: business}
  uptime: {percent: 99.9}
  credits:
    - metric: uptime
      tiers: [{at_least: 99, below: 99.9, percent: 10}, {below: 99, percent: 25}]
      period: month
      <<: &thirty_days {fee: month, claim_within_days: 30, claim_from: month_end}
    - {metric: response, percent_per_breach: 5, <<: *thirty_days}
  caps: [{period: month, percent: 30}]
  exclusions: [{id: scheduled_maintenance}, {id: force_majeure}, {id: other_causes}]

annual.md:
  reference: QB-7731
  account: Alder Street Dental Group, LLC
  starts: 2027-03-01
  ends: 2028-02-29
  renews_every_months: 12
  uplift_percent: 5
  annual_value: {amount: 84000, unit: USD}
  timezone: America/New_York
  calendars:
    business:
      timezone: America/New_York
      country: US
      hours: {mon: &us [["08:00", "18:00"]], tue: *us, wed: *us, thu: *us, fri: *us}
  targets:
    - {metric: response, priority: Urgent, within: 2 business hours, calendar: business}
    - {metric: response, priority: High, within: 8 business hours, calendar: business}
    - {metric: response, priority: Normal, within: 2 business days, calendar: business}
  uptime: {percent: 99.5, shortest_outage: 5m}
  credits:
    - metric: uptime
      tiers: [{at_least: 99, below: 99.5, percent: 5}, {at_least: 97, below: 99, percent: 15}, {below: 97, percent: 40}]
      period: month
      fee: month
      claim_within_months: 2
    - {metric: response, priority: Urgent, amount_per_breach: {amount: 250, unit: USD}, claim_within_months: 2}
  caps: [{period: month, percent: 50}, {period: year, percent: 10}]
  exclusions: [{id: scheduled_maintenance}, {id: other_causes}]

tables.md:
  account: Pennant Outdoor plc
  starts: 2027-04-15
  ends: 2028-04-14
  renews_every_months: 12
  uplift_percent: 3
  monthly_fee: {amount: 2400, unit: GBP}
  timezone: Europe/London
  calendars:
    business:
      timezone: Europe/London
      country: GB
      hours: {mon: &uk [["08:30", "17:30"]], tue: *uk, wed: *uk, thu: *uk, fri: *uk}
  priorities: {P1: Severity 1, P2: Severity 2, P3: Severity 3}
  targets:
    - {metric: response, priority: Severity 1, within: 30m, calendar: business}
    - {metric: response, priority: Severity 2, within: 3h, calendar: business}
    - {metric: response, priority: Severity 3, within: 1 business day, calendar: business}
  uptime: {percent: 99.95}
  credits:
    - metric: uptime
      tiers: [{at_least: 99.5, below: 99.95, percent: 10}, {at_least: 98, below: 99.5, percent: 20}, {below: 98, percent: 60}]
      period: month
      <<: &working_days {fee: month, claim_within_working_days: 15, claim_from: month_end}
    - {metric: response, percent_per_breach: 2, caps: [{period: month, percent: 10}], <<: *working_days}
  caps: [{period: month, percent: 100}]
  exclusions: [{id: misuse}, {id: other_causes}]

plain.md:
  account: Voss Bakeries B.V.
  starts: 2027-06-01
  ends: 2029-05-31
  renews_every_months: 12
  monthly_fee: {amount: 1500, unit: EUR}
  timezone: Europe/Amsterdam
  calendars:
    business:
      timezone: Europe/Amsterdam
      hours: {mon: &nl [["09:00", "18:00"]], tue: *nl, wed: *nl, thu: *nl, fri: *nl}
  targets:
    - {metric: response, priority: Critical, within: 2 business hours, calendar: business}
    - {metric: response, priority: High, within: 6 business hours, calendar: business}
    - {metric: response, within: 3 business days, calendar: business}
  uptime: {percent: 99.8}
  credits:
    - metric: uptime
      tiers: [{below: 99.8, percent: 10}, {below: 98, percent: 30}]
      period: month
      <<: &two_weeks {fee: month, claim_within_days: 14, claim_from: month_end}
    - {metric: response, percent_per_breach: 3, <<: *two_weeks}
  caps: [{period: month, amount: {amount: 1000, unit: EUR}}]
  exclusions: [{id: scheduled_maintenance}]
