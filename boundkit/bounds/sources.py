"""The papers whose bounds are established in proofs/."""

PAPER_A = "Fakcharoenphol and Kijsirikul, Constructing multiclass learners from binary learners (ALT 2005)"
PAPER_B = "Fakcharoenphol and Kijsirikul, The value of information on base classifier performance (2006)"
TEST_SET_BOUND = (
    "Langford (JMLR 6, 2005), Theorem 3.3, as stated in Dietrich, Devonport, Tu and Arcak, "
    "Data-driven reachability with scenario optimization and the holdout method (CDC 2025), Theorem 1"
)
