"""What every evaluation shares: a folder that resumes, confidence intervals, and one HTML report."""
