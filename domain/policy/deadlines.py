"""Regulators' deadlines for answering a complaint. They are a convenience, and not legal advice."""

from datetime import date, datetime, time, timedelta

from pydantic import Field

from domain.model import Code, Model
from domain.moments import ZoneName, day_of, parse_zone, placed
from domain.sla.calendars import business_days_after, weekdays


class DeadlinePreset(Model):
    title: Code
    days: int = Field(ge=1, le=1000, description="Counted from the day after the complaint was received.")
    business_days: bool = False
    country: Code | None = Field(default=None, description="Whose public holidays are not business days.")
    timezone: ZoneName = Field(default="UTC", description="Where the last day ends.")
    remind_days_before: int = Field(default=3, ge=0, le=1000, description="0 for no reminder.")

    def due_after(self, received: date) -> datetime:
        """The last second of the last day. Raises ValueError for an unknown country."""
        zone = parse_zone(self.timezone)
        day = day_of(received, zone)
        if self.business_days:
            last = business_days_after(day, self.days, weekdays(self.country))
        else:
            last = day + timedelta(days=self.days)
        return placed(datetime.combine(last, time(23, 59, 59)), zone)


def _shipped() -> dict[str, DeadlinePreset]:
    return {
        "uk_fca": DeadlinePreset(
            title="UK FCA: final response within 8 weeks",
            days=56,
            timezone="Europe/London",
            remind_days_before=7,
        ),
        "uk_fca_payments": DeadlinePreset(
            title="UK FCA, payment services: final response within 15 business days",
            days=15,
            business_days=True,
            country="GB-ENG",
            timezone="Europe/London",
        ),
        "uk_fca_payments_exceptional": DeadlinePreset(
            title="UK FCA, payment services, exceptional cases: final response within 35 business days",
            days=35,
            business_days=True,
            country="GB-ENG",
            timezone="Europe/London",
            remind_days_before=5,
        ),
        "asic_rg271": DeadlinePreset(
            title="ASIC RG 271, except hardship, default notices and superannuation: within 30 days",
            days=30,
            timezone="Australia/Sydney",
            remind_days_before=5,
        ),
        "asic_rg271_hardship": DeadlinePreset(
            title="ASIC RG 271, credit hardship and default notices: response within 21 days",
            days=21,
            timezone="Australia/Sydney",
            remind_days_before=5,
        ),
        "asic_rg271_superannuation": DeadlinePreset(
            title="ASIC RG 271, superannuation other than death benefits: response within 45 days",
            days=45,
            timezone="Australia/Sydney",
            remind_days_before=5,
        ),
        "us_cfpb": DeadlinePreset(
            title="CFPB: response within 15 days", days=15, timezone="America/New_York"
        ),
        "us_cfpb_final": DeadlinePreset(
            title="CFPB: final response within 60 days, after an in-progress response",
            days=60,
            timezone="America/New_York",
            remind_days_before=7,
        ),
    }


class DeadlineRules(Model):
    presets: dict[Code, DeadlinePreset] = Field(default_factory=_shipped, max_length=100)
