"""What a report is made of once it is read: pages, figures and their addresses."""
