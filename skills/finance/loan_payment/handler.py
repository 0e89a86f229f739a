from dataclasses import dataclass


@dataclass
class Loan:
    principal: float
    """The amount borrowed."""
    annual_rate_percent: float
    """The nominal yearly interest rate: 4.5 for 4.5%."""
    months: int
    """The number of monthly payments."""


@dataclass
class Repayment:
    monthly_payment: float
    """The payment due each month, rounded to cents."""
    total_interest: float
    """The interest paid over the whole term."""


class BadLoan(ValueError):
    code = "validation_error"


def execute(loan: Loan) -> Repayment:
    """Works out the monthly payment and total interest of a fixed-rate loan."""
    if loan.months < 1 or loan.principal <= 0 or loan.annual_rate_percent < 0:
        raise BadLoan("`principal` and `months` must be above 0, and the rate at least 0")
    rate = loan.annual_rate_percent / 1200
    payment = loan.principal * rate / (1 - (1 + rate) ** -loan.months) if rate else loan.principal / loan.months
    return Repayment(round(payment, 2), round(payment * loan.months - loan.principal, 2))
